import type { WireFormat } from '../format.js';
import { narrow } from './narrow.js';
import { prepare } from './prepare.js';
import { decoder, meteredOf } from './read-reply.js';
import { read } from './read-request.js';
import { parse, type Request } from './request.js';
import { errorReply, writer } from './write-reply.js';
import { write } from './write-request.js';

/** The Gemini API's `generateContent`. */
export const gemini: WireFormat<Request> = {
  parse,
  narrow,
  read,
  writer,
  countReply: (totalTokens) => ({ totalTokens }),
  errorReply,
  version: '/v1beta',
  headers: (key) => ({ 'x-goog-api-key': key }),
  write,
  prepare,
  decoder,
  usageOf: (reply) => meteredOf(reply)?.usage,
};
