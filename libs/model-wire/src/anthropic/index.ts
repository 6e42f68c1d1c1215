import { check } from '../allowlist.js';
import type { WireFormat } from '../format.js';
import { headers } from './headers.js';
import { narrow } from './narrow.js';
import { prepare } from './prepare.js';
import { decoder, usageOf } from './read-reply.js';
import { read } from './read-request.js';
import { request as schema, type Request } from './request.js';
import { errorReply, writer } from './write-reply.js';
import { write } from './write-request.js';

/** The Anthropic Messages API. */
export const anthropic: WireFormat<Request> = {
  parse(json) {
    const request = check(schema, json);
    return { request, streamed: request.stream ?? false };
  },
  narrow,
  read,
  writer,
  countReply: (input_tokens) => ({ input_tokens }),
  errorReply,
  version: '/v1',
  headers,
  write,
  prepare,
  decoder,
  usageOf,
};
