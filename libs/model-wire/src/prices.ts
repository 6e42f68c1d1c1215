import { HarnessError } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import type { ModelPrice } from '@pydantic/genai-prices';
import { listingOf, parseModel } from './models.js';
import type { Usage } from './usage.js';

/** Whole pico-dollars for one token of each class. Nano-dollars are too coarse for a rate such as $0.0125 a million. */
export type Rates = Record<keyof Usage, number>;

/** Plain data, which can be stored with a reservation. */
export interface Price {
  picos: Rates;
  /** In rising order. Input past a threshold puts the whole request at that tier's rates. */
  tiers: { above_input_tokens: number; picos: Rates }[];
}

type PerMillion = Settings['prices'][string] & { cache_write_1h?: number };

/** A cache rate that is not given errs high: reads cost as input does, and writes carry Anthropic's premiums. */
function ratesOf(dollars: PerMillion): Rates {
  const { input, output, cache_read = input, cache_write = input * 1.25 } = dollars;
  const picos = (perMillion: number): number => Math.round(perMillion * 1e6);
  return {
    input_tokens: picos(input),
    cache_write_tokens: picos(cache_write),
    cache_write_1h_tokens: picos(dollars.cache_write_1h ?? Math.max(input * 2, cache_write)),
    cache_read_tokens: picos(cache_read),
    output_tokens: picos(output),
  };
}

function listedRates(prices: ModelPrice, aboveInputTokens: number): Rates {
  const rate = (key: string): number | undefined => {
    const price = prices[`${key}_mtok`];
    if (typeof price !== 'object') return price;
    return price.tiers.findLast(({ start }) => start <= aboveInputTokens)?.price ?? price.base;
  };
  return ratesOf({
    input: rate('input')!,
    output: rate('output')!,
    cache_read: rate('cache_read'),
    cache_write: rate('cache_write') ?? rate('input'),
    cache_write_1h: rate('cache_write_1h'),
  });
}

/** The user's own price for `PROVIDER/MODEL`, or else the catalogue's. Throws `unknown_model` or `unpriced_model`. */
export function priceOf(name: string, overrides: Settings['prices']): Price {
  const { provider, model } = parseModel(name);
  const own = overrides[name];
  if (own) return { picos: ratesOf(own), tiers: [] };

  const { prices } = listingOf(provider, model);
  // A model that answers in images or sound bills those at rates that a reservation does not cover.
  if (
    prices?.input_mtok === undefined ||
    prices.output_mtok === undefined ||
    prices.output_image_mtok ||
    prices.output_audio_mtok
  )
    throw new HarnessError(
      'unpriced_model',
      `${name} has no known price, so a budget cannot hold it. Check the name, or add [prices."${name}"] to ` +
        'config.toml with input, output, cache_read and cache_write, in US dollars per million tokens. A local model can have input = 0 and output = 0.',
    );
  const starts = Object.values(prices).flatMap((price) =>
    typeof price === 'object' ? price.tiers.map(({ start }) => start) : [],
  );
  return {
    picos: listedRates(prices, 0),
    tiers: [...new Set(starts)]
      .sort((a, b) => a - b)
      .map((start) => ({ above_input_tokens: start, picos: listedRates(prices, start) })),
  };
}
