import { check } from '../allowlist.js';
import type { WireFormat } from '../format.js';
import { prepare } from './prepare.js';
import { decoder, meteredOf } from './read-reply.js';
import { read } from './read-request.js';
import { request as schema, type Request } from './request.js';
import { narrow } from './tools.js';
import { errorReply, ResponsesWriter } from './write-reply.js';
import { write } from './write-request.js';

/** The OpenAI Responses API. */
export const responses: WireFormat<Request> = {
  parse(json) {
    const request = check(schema, json);
    return { request, streamed: request.stream ?? false };
  },
  narrow,
  read,
  writer: (request, id, now_ms) => new ResponsesWriter(request, id, now_ms),
  countReply: (input_tokens) => ({ object: 'response.input_tokens', input_tokens }),
  errorReply,
  version: '/v1',
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  write,
  prepare,
  decoder,
  usageOf: (reply) => meteredOf(reply)?.usage,
};
