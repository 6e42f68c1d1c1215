import type { IncomingMessage, ServerResponse } from 'node:http';
import { ApiError, type Provider } from './provider.js';
import type { ErrorReply, Script } from './script.js';

const MAX_BODY_BYTES = 32_000_000;

async function readText(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The rest of a body that is too large is drained, so that the client gets to read the refusal.
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((bytes += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
  if (bytes > MAX_BODY_BYTES) throw new ApiError(413, 'Request exceeds the maximum allowed number of bytes.');
  return Buffer.concat(chunks).toString();
}

function parseJson(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ApiError(400, `The request body is not valid JSON: ${String(error)}`);
  }
}

function sendJson(response: ServerResponse, json: string, status = 200, headers?: Record<string, string>): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(json);
}

export function sendError(response: ServerResponse, provider: Provider, reply: ErrorReply): void {
  sendJson(response, JSON.stringify(provider.errorBody(reply)), reply.status, reply.headers);
}

/** Answers one request as the provider does, or rejects with the `ApiError` that the real one would send. */
export async function serve(
  request: IncomingMessage,
  response: ServerResponse,
  { provider, key, script }: { provider: Provider; key: string; script: Script },
): Promise<void> {
  const closed = new Promise<void>((resolve) => response.once('close', resolve));
  const { headers, method, url = '' } = request;
  const text = await readText(request);
  if (method !== 'POST' || !provider.route.test(url))
    return sendError(response, provider, { status: 404, message: 'Not found' });
  provider.authenticate(headers, key);

  const body = parseJson(text);
  const asked = provider.read(body, url, headers);
  if ('counted' in asked) return sendJson(response, JSON.stringify(asked.counted));

  const reply = await script({ ...asked.conversation, format: provider.format, body, headers, closed });
  if ('status' in reply) return sendError(response, provider, reply);
  if (asked.streamed) return asked.stream(response, reply).then(() => void response.end());

  await reply.pause;
  if (reply.cut === 'overloaded') return sendError(response, provider, provider.overloaded);
  const json = JSON.stringify(asked.whole(reply));
  sendJson(response, reply.cut ? json.slice(0, json.length / 2) : json);
}
