import type { Outbound } from './format.js';
import type { Price, Rates } from './prices.js';
import type { Usage } from './usage.js';

/** A request that can be billed in one of these classes can be billed in those before it. */
const INPUT_CLASSES = ['cache_read_tokens', 'input_tokens', 'cache_write_tokens', 'cache_write_1h_tokens'] as const;

/** The worst case costs `input_nanos + max_tokens * output_token_nanos`. Every field is an integer. */
export interface Quote {
  input_nanos: number;
  output_token_nanos: number;
  max_output_tokens: number;
  min_output_tokens: number;
}

/** All input, cached or not. */
export function inputTokensOf(usage: Usage): number {
  return INPUT_CLASSES.reduce((sum, name) => sum + usage[name], 0);
}

/** The rates of each tier that this much input reaches, the one that applies last. */
function tiersReached(price: Price, inputTokens: number): Rates[] {
  return [price, ...price.tiers.filter((tier) => inputTokens > tier.above_input_tokens)].map(({ picos }) => picos);
}

/** In whole nano-dollars, rounded up, so that sums never drift. */
export function costOf(usage: Usage, price: Price): number {
  const rates = tiersReached(price, inputTokensOf(usage)).at(-1)!;
  const classes = [...INPUT_CLASSES, 'output_tokens'] as const;
  return Math.ceil(classes.reduce((picos, name) => picos + usage[name] * rates[name], 0) / 1000);
}

/**
 * Prices a request's worst case, at the highest rate of any class and tier that it can reach.
 *
 * The bound on input is about four times the truth for prose, and far more for a PDF. When the money is too short for
 * it, pass the provider's own count of `encodeCount()`. Providers call that a close estimate, so it gets a margin.
 */
export function quote(request: Outbound, price: Price, countedTokens = Infinity): Quote {
  const { worst, min_output_tokens } = request;
  const tokens = Math.min(inputTokensOf(worst), Math.ceil(countedTokens * 1.05) + 1000);
  const classes = INPUT_CLASSES.slice(0, INPUT_CLASSES.findLastIndex((name) => worst[name] > 0) + 1);
  const tiers = tiersReached(price, tokens);
  const inputPicos = Math.max(0, ...tiers.flatMap((rates) => classes.map((name) => rates[name])));
  return {
    input_nanos: Math.ceil((tokens * inputPicos) / 1000),
    output_token_nanos: Math.ceil(Math.max(...tiers.map((rates) => rates.output_tokens)) / 1000),
    max_output_tokens: worst.output_tokens,
    min_output_tokens,
  };
}
