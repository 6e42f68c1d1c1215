import type { Failure } from '@harness/contracts';
import type { Quote } from '@harness/model-wire';
import type { RunBounds } from '@harness/runs';
import type { Account } from './account.decider.js';

export type Allowance = { kind: 'allowed'; quote: Quote } | { kind: 'wait' } | { kind: 'bound'; failure: Failure };

function reached(what: string, bound: keyof RunBounds): Allowance {
  const next = `Send a message to go on in a new run, or raise bounds.${bound} in the agent's registry entry.`;
  return { kind: 'bound', failure: { code: 'bound_reached', message: `This run has used ${what}. ${next}` } };
}

/** Whether a request stays within its run's bounds, with its `max_tokens` lowered if need be. */
export function allowance({ calls, spent, holds }: Account, bounds: RunBounds, quote: Quote): Allowance {
  if (calls >= bounds.max_requests) return reached(`all of its ${bounds.max_requests} model requests`, 'max_requests');
  const left = bounds.max_output_tokens - spent.output_tokens;
  if (left < quote.min_output_tokens) {
    const used = `${spent.output_tokens} of its ${bounds.max_output_tokens} output tokens`;
    return reached(`${used}, and the next request needs room for ${quote.min_output_tokens}`, 'max_output_tokens');
  }
  const max_output_tokens = Math.min(quote.max_output_tokens, left);
  const held = Object.values(holds).reduce((sum, hold) => sum + hold.output_tokens, 0);
  return max_output_tokens <= left - held
    ? { kind: 'allowed', quote: { ...quote, max_output_tokens } }
    : { kind: 'wait' };
}
