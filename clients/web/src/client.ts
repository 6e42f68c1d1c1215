import { createClient, type Transport } from '@harness/client';

/** The page's own origin is the host, and its cookie is the credential. */
const browserTransport: Transport = {
  async request({ method, path, body, timeoutMs }) {
    const headers = body === undefined ? undefined : { 'content-type': 'application/json' };
    const reply = await fetch(path, { method, headers, body, signal: AbortSignal.timeout(timeoutMs) });
    return { status: reply.status, bytes: new Uint8Array(await reply.arrayBuffer()) };
  },
  async listen(path, onMessage, signal) {
    const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + path);
    const close = (): void => socket.close();
    socket.addEventListener('message', ({ data }: MessageEvent<string>) => onMessage(data));
    signal.addEventListener('abort', close);
    await new Promise((resolve) => socket.addEventListener('close', resolve));
    signal.removeEventListener('abort', close);
  },
};

export const client = createClient(browserTransport);
