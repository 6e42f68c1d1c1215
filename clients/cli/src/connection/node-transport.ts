import type { HttpReply, HttpRequest, Transport } from '@harness/client';
import { HarnessError } from '@harness/contracts';

const HEARTBEAT_MS = 15_000;
const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);

type Headers = Record<string, string>;

export const HOW_TO_START = 'Start one with `harness service start`, or set HARNESS_URL to one that runs.';

function request(url: string, headers: Headers, { method, path, body, timeoutMs }: HttpRequest): Promise<HttpReply> {
  // `fetch`, or TLS that is not needed, would take longer to load than the rest of a short command takes to run.
  const http = process.getBuiltinModule(url.startsWith('https:') ? 'node:https' : 'node:http') as typeof import('http');
  const type = body === undefined ? {} : { 'content-type': 'application/json' };
  return new Promise((resolve, reject) => {
    const outgoing = http.request(url + path, { method, headers: { ...headers, ...type }, timeout: timeoutMs });
    outgoing.on('response', (reply) => {
      const chunks: Buffer[] = [];
      reply.on('data', (chunk: Buffer) => chunks.push(chunk));
      reply.on('end', () => resolve({ status: reply.statusCode ?? 0, bytes: Buffer.concat(chunks) }));
      reply.on('error', reject);
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error(`nothing came for ${timeoutMs / 1000} s`)));
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      if (!NEVER_CONNECTED.has(error.code ?? '')) reject(error);
      else reject(new HarnessError('not_running', `No host answers at ${url}. ${HOW_TO_START}`));
    });
    outgoing.end(body);
  });
}

/** Reaches the host at `url`, which has no final slash, and sends `headers` with everything. */
export function nodeTransport(url: string, headers: Headers): Transport {
  return {
    request: (each) => request(url, headers, each),
    async listen(path, onMessage, signal) {
      const { WebSocket } = await import('ws');
      if (signal.aborted) return;
      const socket = new WebSocket(url + path, { headers, handshakeTimeout: HEARTBEAT_MS });
      const close = (): void => socket.terminate();
      let heard = true;
      // A connection that dies in silence would otherwise look like a quiet session for ever.
      const heartbeat = setInterval(() => {
        if (!heard) close();
        else if (socket.readyState === WebSocket.OPEN) socket.ping();
        heard = false;
      }, HEARTBEAT_MS);
      socket.on('pong', () => (heard = true));
      socket.on('message', (data: Buffer) => {
        heard = true;
        onMessage(data.toString());
      });
      socket.on('error', close);
      signal.addEventListener('abort', close);
      await new Promise((resolve) => socket.on('close', resolve));
      clearInterval(heartbeat);
      signal.removeEventListener('abort', close);
    },
  };
}
