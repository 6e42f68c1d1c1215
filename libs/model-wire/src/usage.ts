import { z } from 'zod';

/** Each token is in exactly one class. */
export interface Usage {
  /** Input that was neither read from the cache nor written to it. */
  input_tokens: number;
  /** Written for the provider's usual time, which is five minutes at Anthropic. */
  cache_write_tokens: number;
  cache_write_1h_tokens: number;
  cache_read_tokens: number;
  /** Reasoning included. */
  output_tokens: number;
}

export const NO_USAGE: Usage = {
  input_tokens: 0,
  cache_write_tokens: 0,
  cache_write_1h_tokens: 0,
  cache_read_tokens: 0,
  output_tokens: 0,
};

export const tokenCount = z.int().min(0);

/** OpenAI's two formats break their input down in the same way. */
export const inputDetails = z
  .object({ cached_tokens: tokenCount.nullish(), cache_write_tokens: tokenCount.nullish() })
  .nullish();

/** For a provider whose figure for input includes what was cached. */
export function splitUsage(input: number, details: z.output<typeof inputDetails>, output_tokens: number): Usage {
  const cache_read_tokens = details?.cached_tokens ?? 0;
  const cache_write_tokens = details?.cache_write_tokens ?? 0;
  const input_tokens = Math.max(0, input - cache_read_tokens - cache_write_tokens);
  return { ...NO_USAGE, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens };
}
