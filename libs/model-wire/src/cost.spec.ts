import { calcPrice, findProvider } from '@pydantic/genai-prices';
import { admitted as admit, URLS } from '../../../test/support/wire.js';
import { costOf, parseModel, priceOf, quote } from './index.js';

const none = {
  input_tokens: 0,
  cache_write_tokens: 0,
  cache_write_1h_tokens: 0,
  cache_read_tokens: 0,
  output_tokens: 0,
};
const failing = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });
const sonnet = priceOf('anthropic/claude-sonnet-4-6', {});

function request(bytes, fields = {}) {
  const body = { max_tokens: 128_000, messages: [{ role: 'user', content: 'a'.repeat(bytes) }], ...fields };
  return admit(URLS.anthropic, body);
}

test('a model is named with its provider', () => {
  expect(parseModel('anthropic/org/x:8b')).toEqual({ provider: 'anthropic', model: 'org/x:8b' });
  for (const name of ['', 'claude-sonnet-4-6', 'acme/x', 'anthropic/', 'anthropic/a b'])
    expect(() => parseModel(name)).toThrow(failing('unknown_model', 'PROVIDER/MODEL'));
});

test.each(['x', 'claude-sonnet-4-65', 'claude-opus-4-10', 'claude-sonnet-4-6-fast', 'claude-sonnet-9'])(
  '%s does not borrow the price of a namesake',
  (model) => {
    expect(() => priceOf(`anthropic/${model}`, {})).toThrow(failing('unpriced_model', `[prices."anthropic/${model}"]`));
  },
);

test.each([
  ['claude-haiku-4-5-20251001', 'claude-haiku-4-5'],
  ['claude-opus-4-20250514', 'claude-opus-4-0'],
])('%s is a release of %s', (release, model) => {
  expect(priceOf(`anthropic/${release}`, {})).toEqual(priceOf(`anthropic/${model}`, {}));
});

test('every listed model costs what the catalogue says, on both sides of each tier', () => {
  for (const { id } of findProvider({ providerId: 'anthropic' }).models)
    for (const input_tokens of [5000, 100_000, 100_001, 200_000, 200_001]) {
      const listed = calcPrice({ input_tokens, output_tokens: 77 }, id, { providerId: 'anthropic' }).total_price;
      const nanos = costOf({ ...none, input_tokens, output_tokens: 77 }, priceOf(`anthropic/${id}`, {}));
      expect([id, nanos]).toEqual([id, Math.round(listed * 1e9)]);
    }
});

test('cached input counts towards a tier', () => {
  const usage = { ...none, cache_read_tokens: 200_000, cache_write_1h_tokens: 1 };
  expect(costOf(usage, priceOf('anthropic/claude-sonnet-4-5', {}))).toBe(200_000 * 600 + 12_000);
});

test("the user's price wins, may be zero, and is rounded up to a whole nano-dollar", () => {
  const name = 'anthropic/claude-sonnet-4-6';
  const usage = { ...none, input_tokens: 3, cache_read_tokens: 2, output_tokens: 1 };
  expect(costOf(usage, priceOf(name, { [name]: { input: 0, output: 0 } }))).toBe(0);
  expect(costOf(usage, priceOf(name, { [name]: { input: 0.0125, output: 1 } }))).toBe(1063);
});

test('a quote splits the worst case into input and output', () => {
  const admitted = request(1000);
  expect(quote(admitted, sonnet)).toEqual({
    input_nanos: admitted.worst.input_tokens * 3000,
    output_token_nanos: 15_000,
    max_output_tokens: 128_000,
    min_output_tokens: 4096,
  });
});

test('no usage within the bound costs more than the quote', () => {
  const odd = priceOf('anthropic/x', { 'anthropic/x': { input: 1, output: 0.0125, cache_write: 0, cache_read: 9 } });
  const admitted = request(150_000, { cache_control: { type: 'ephemeral' } });
  for (const price of [sonnet, odd, priceOf('anthropic/claude-haiku-5-5', {})]) {
    const { input_nanos, output_token_nanos } = quote(admitted, price);
    for (const name of ['input_tokens', 'cache_write_tokens', 'cache_read_tokens']) {
      const usage = { ...none, [name]: admitted.worst.cache_write_tokens, output_tokens: 4097 };
      expect(costOf(usage, price)).toBeLessThanOrEqual(input_nanos + 4097 * output_token_nanos);
    }
  }
});

test("a long conversation is held at $3.75 at most, and near its true size given the provider's count", () => {
  const admitted = request(2_000_000, { cache_control: { type: 'ephemeral' } });
  expect(quote(admitted, sonnet).input_nanos).toBe(3.75e9);
  expect(quote(admitted, sonnet, 500_000).input_nanos).toBe(526_000 * 3750);
});
