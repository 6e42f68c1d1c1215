import type { Budget, BudgetOperation } from '@harness/contracts';
import type { Quote } from '@harness/model-wire';
import { NANOS_PER_USD, type Account } from './account.decider.js';

/** One level of the tree that a request is charged to. */
export interface Level {
  id: string;
  account: Account;
  budget: Budget & { max_cost_usd: number };
}

export type Fit =
  | { kind: 'fits'; max_output_tokens: number; nanos: number }
  /** There is money, but other requests hold it. */
  | { kind: 'wait' }
  | { kind: 'short'; shortfall: BudgetOperation };

function ceilingOf({ account, budget }: Level): number {
  return Math.round(budget.max_cost_usd * NANOS_PER_USD) + account.raised.nanos;
}

const unspent = (level: Level): number => ceilingOf(level) - level.account.spent.nanos;
const held = ({ account }: Level): number => Object.values(account.holds).reduce((sum, { nanos }) => sum + nanos, 0);

/** Whether a request's worst case fits under every ceiling, with its `max_tokens` lowered if need be. */
export function fit(levels: Level[], quote: Quote): Fit {
  const costOf = (tokens: number): number => quote.input_nanos + tokens * quote.output_token_nanos;
  for (const level of levels) {
    const { id, account, budget } = level;
    const calls = budget.max_model_calls;
    if (calls !== undefined && account.calls >= calls + account.raised.calls) {
      const figures = { ceiling: calls + account.raised.calls, used: account.calls, increase: calls };
      return { kind: 'short', shortfall: { kind: 'budget', limit: 'max_model_calls', account: id, ...figures } };
    }
    const missing = costOf(quote.min_output_tokens) - unspent(level);
    if (missing > 0) {
      const figures = {
        ceiling: ceilingOf(level) / NANOS_PER_USD,
        used: account.spent.nanos / NANOS_PER_USD,
        // As much again, and at least enough for this request, in whole cents.
        increase: Math.max(budget.max_cost_usd, Math.ceil((missing / NANOS_PER_USD) * 100) / 100),
      };
      return { kind: 'short', shortfall: { kind: 'budget', limit: 'max_cost_usd', account: id, ...figures } };
    }
  }

  const money = Math.min(...levels.map(unspent));
  const max_output_tokens =
    costOf(quote.max_output_tokens) <= money
      ? quote.max_output_tokens
      : Math.floor((money - quote.input_nanos) / quote.output_token_nanos);
  const nanos = costOf(max_output_tokens);
  const free = levels.every((level) => nanos <= unspent(level) - held(level));
  return free ? { kind: 'fits', max_output_tokens, nanos } : { kind: 'wait' };
}
