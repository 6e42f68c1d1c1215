import type { BudgetOperation } from './approvals.js';
import type { Failure } from './errors.js';

/** The failure of a turn that has reached a limit and was given no more. */
export function describeShortfall({ limit, account, ceiling, used }: BudgetOperation): Failure {
  const daily = account.startsWith('day-');
  const cause = {
    max_cost_usd: `$${used.toFixed(2)} of $${ceiling.toFixed(2)} is spent, and the next request could cost more than the rest`,
    max_model_calls: `all ${ceiling} model calls are used`,
    max_wall_seconds: `all ${ceiling} seconds of working time are used`,
  }[limit];
  const next = daily ? 'Raise budget.day_usd in config.toml' : `Start a session with a higher budget.${limit}`;
  return {
    code: 'budget_exhausted',
    message: `${daily ? "Today's" : "The session's"} budget is exhausted: ${cause}. ${next}.`,
  };
}
