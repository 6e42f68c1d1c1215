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
  ['google', 400, { message: 'API key not valid.', details: [{ reason: 'API_KEY_INVALID' }] }, 'invalid_key', false],
  ['openai', 429, { message: 'No credit', code: 'insufficient_quota' }, 'provider_error', false],
  ['openai', 429, { message: 'Slow down', code: 'rate_limit_exceeded' }, 'provider_error', true],
  ['compatible', 404, 'model "x" not found', 'unknown_model', false],
])('from %s, a %d %j is read as %s', (provider, status, error, code, retryable) => {
  expect(readError(provider, status, {}, JSON.stringify({ error }))).toMatchObject({ failure: { code }, retryable });
});

test("Google's delay is read from the body", () => {
  const body = JSON.stringify({ error: { message: 'Quota', details: [{ retryDelay: '1.5s' }] } });
  expect(readError('google', 429, {}, body).retry_after_ms).toBe(1500);
});

test('an overflow reaches each agent in the words at which it compacts', () => {
  const said = (url, message) => JSON.parse(errorFor(url, { code: 'invalid_input', message }).body).error;
  expect(said('/v1/messages', 'Your input exceeds the context window').message).toMatch(/^prompt is too long/);
  expect(said('/v1/responses', 'prompt is too long: 9 > 8').code).toBe('context_length_exceeded');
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
