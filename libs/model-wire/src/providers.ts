import type { IncomingHttpHeaders } from 'node:http';
import type { Provider } from '@harness/contracts';
import { z } from 'zod';
import { anthropic } from './anthropic/index.js';
import { chat } from './chat/index.js';
import type { ProviderFormat } from './format.js';
import { gemini } from './gemini/index.js';
import { readJson } from './read-json.js';
import { responses } from './responses/index.js';
import { tokenCount } from './usage.js';

export const providerFormats: Record<Provider, ProviderFormat> = {
  anthropic,
  openai: responses,
  google: gemini,
  compatible: chat,
};

/** The address that a `Post`'s path follows. A base URL may be given with the API's version or without. */
export function apiUrl(provider: Provider, base_url: string): string {
  const base = base_url.replace(/\/+$/, '');
  // Other people's servers name their versions as they please.
  if (provider === 'compatible' && new URL(base).pathname !== '/') return base;
  return base.replace(/\/v1(beta)?$/, '') + providerFormats[provider].version;
}

/** All the headers to send to the provider. */
export function headersFor(
  provider: Provider,
  key: string | undefined,
  agent: IncomingHttpHeaders,
): Record<string, string> {
  return {
    'content-type': 'application/json',
    // The reply's bytes are read as they pass.
    'accept-encoding': 'identity',
    ...(key !== undefined && providerFormats[provider].headers(key, agent)),
  };
}

const counted = z.object({ input_tokens: tokenCount.optional(), totalTokens: tokenCount.optional() });

/** The figure in any provider's answer to `encodeCount`. */
export function readCount(body: string): number | undefined {
  const reply = readJson(counted, body);
  return reply?.input_tokens ?? reply?.totalTokens;
}
