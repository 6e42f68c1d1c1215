import { errorFor, readError } from './index.js';

const reply = (message, details?) => JSON.stringify({ type: 'error', error: { type: 'x', message, details } });

test.each([
  [400, reply('prompt is too long'), 'invalid_input', false, /^prompt is too long$/],
  [401, reply('bad key sk-1'), 'invalid_key', false, /^(?!.*sk-1).*harness auth set anthropic/],
  [403, '', 'invalid_key', false, /harness auth set anthropic/],
  [404, reply('model: x'), 'unknown_model', false, /model: x/],
  [413, '', 'too_large', false, /413/],
  [429, reply('Cap', { error_code: 'enforced_spend_limit_reached' }), 'provider_error', false, /spend limit/],
  [429, reply('Slow down'), 'provider_error', true, /Slow down/],
  [529, reply('Overloaded'), 'provider_error', true, /529 \(Overloaded\)/],
  [502, '<h1>\nBad gateway\x1b', 'provider_error', true, /<h1> Bad gateway\\u\{1B\}/],
  [301, '', 'provider_error', false, /base URL/],
])("the provider's %d %j is read as %s", (status, body, code, retryable, words) => {
  expect(readError('anthropic', status, {}, body)).toEqual({
    failure: { code, message: expect.stringMatching(words) },
    retryable,
  });
});

test.each([
  ['7', 7000],
  ['0', 0],
  ['soon', undefined],
  ['-1', undefined],
])('retry-after %j is %s ms', (header, ms) => {
  expect(readError('anthropic', 429, { 'retry-after': header }, '').retry_after_ms).toBe(ms);
});

test.each([
  ['budget_exhausted', 402, 'billing_error'],
  ['too_large', 413, 'request_too_large'],
  ['invalid_key', 400, 'invalid_request_error'],
  ['stale_epoch', 400, 'invalid_request_error'],
  ['unavailable', 503, 'api_error'],
])('%s reaches the agent as %d %s', (code, status, type) => {
  expect(errorFor('/v1/messages', { code, message: 'Why' })).toEqual({
    status,
    body: JSON.stringify({ type: 'error', error: { type, message: 'Why' } }),
  });
});
