import { accounts } from './account.decider.js';
import { allowance } from './run-bounds.js';

const quote = { input_nanos: 1, output_token_nanos: 1, max_output_tokens: 500, min_output_tokens: 100 };

function after(calls: number, output_tokens: number, held = 0) {
  const spent = { ...accounts.initial.spent, output_tokens };
  const account = { ...accounts.initial, calls, spent, holds: { other: { nanos: 0, output_tokens: held } } };
  return allowance(account, { max_requests: 3, max_output_tokens: 1000 }, quote);
}

test('a request is lowered to the output that is left, and waits while others hold it', () => {
  expect(after(2, 0, 500)).toEqual({ kind: 'allowed', quote });
  expect(after(2, 800)).toEqual({ kind: 'allowed', quote: { ...quote, max_output_tokens: 200 } });
  expect(after(2, 0, 501)).toEqual({ kind: 'wait' });
});

test('a bound that is reached is named', () => {
  expect(after(3, 0)).toMatchObject({ failure: { message: expect.stringContaining('bounds.max_requests') } });
  expect(after(1, 901)).toMatchObject({ failure: { message: expect.stringContaining('bounds.max_output_tokens') } });
});
