import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import type { Script } from '../script.js';
import { conversationOf } from './conversation.js';
import { ApiError, sendError } from './errors.js';
import { sendStream, sendWhole } from './reply.js';
import { checkConversation, checkSampling } from './rules.js';
import { countBody, messagesBody } from './schema.js';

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

function validate<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (error) throw new ApiError(400, error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`)[0]!);
  return data;
}

/** Answers one request to the Messages API, or rejects with the `ApiError` that the real one would send. */
export async function serveAnthropic(
  request: IncomingMessage,
  response: ServerResponse,
  key: string,
  script: Script,
): Promise<void> {
  const closed = new Promise<void>((resolve) => response.once('close', resolve));
  const { headers, method, url = '' } = request;
  const text = await readText(request);
  const route = /^\/v1\/messages(\/count_tokens)?(\?|$)/.exec(url);
  if (method !== 'POST' || !route) return sendError(response, { status: 404, message: 'Not found' });
  if (headers['x-api-key'] !== key) throw new ApiError(401, 'invalid x-api-key');
  if (headers['anthropic-version'] !== '2023-06-01')
    throw new ApiError(400, 'anthropic-version: header is required, and must be a valid version');

  const body = parseJson(text);
  if (route[1]) {
    checkConversation(validate(countBody, body));
    response.writeHead(200, { 'content-type': 'application/json' });
    return void response.end(JSON.stringify({ input_tokens: Math.ceil(text.length / 4) }));
  }

  const valid = validate(messagesBody, body);
  checkConversation(valid);
  checkSampling(valid, String(headers['anthropic-beta']));
  const reply = await script({ ...conversationOf(valid), body, headers, closed });
  if ('status' in reply) return sendError(response, reply);
  return (valid.stream ? sendStream : sendWhole)(response, valid, reply);
}
