import { accounts } from './account.decider.js';
import { fit } from './fit.js';

/** $0.10 of input, and up to $0.30 of output. */
const quote = { input_nanos: 1e8, output_token_nanos: 15_000, max_output_tokens: 20_000, min_output_tokens: 4000 };

function level(id, max_cost_usd, { spent = 0, held = 0 } = {}) {
  const { initial } = accounts;
  const account = {
    ...initial,
    spent: { ...initial.spent, nanos: spent * 1e9 },
    holds: { other: { nanos: held * 1e9 } },
  };
  return { id, account, budget: { max_cost_usd } };
}

test('the worst case is held whole when every account above it has room', () => {
  expect(fit([level('child', 1), level('parent', 1), level('day', 50)], quote)).toEqual({
    kind: 'fits',
    max_output_tokens: 20_000,
    nanos: 4e8,
  });
});

test("the tightest account lowers the output, even when it is a parent's", () => {
  expect(fit([level('child', 5), level('parent', 1, { spent: 0.75 })], quote)).toEqual({
    kind: 'fits',
    max_output_tokens: 10_000,
    nanos: 2.5e8,
  });
});

test('it waits, and is not lowered, when only holds are in the way', () => {
  expect(fit([level('child', 5), level('parent', 1, { held: 0.75 })], quote)).toEqual({ kind: 'wait' });
});

test('below the floor it names the account that is short, and an increase that would do', () => {
  expect(fit([level('session', 10), level('day', 0.01)], quote)).toEqual({
    kind: 'short',
    shortfall: { kind: 'budget', limit: 'max_cost_usd', account: 'day', ceiling: 0.01, used: 0, increase: 0.15 },
  });
});
