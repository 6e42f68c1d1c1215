import type { ProviderFormat } from '../format.js';
import { prepare } from './prepare.js';
import { decoder } from './read-reply.js';
import { write, type Request } from './write-request.js';

/** Chat Completions, as Ollama, vLLM, OpenRouter and others serve it. */
export const chat: ProviderFormat<Request> = {
  version: '/v1',
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  write,
  prepare,
  decoder,
};
