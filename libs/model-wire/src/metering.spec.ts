import { startScriptedModel } from '../../../test/support/scripted-model/index.js';
import { admitted, askProvider, eventsIn, MODELS, piped, URLS } from '../../../test/support/wire.js';
import { costOf, priceOf } from './index.js';

const usage = {
  input_tokens: 100,
  cache_write_tokens: 2000,
  cache_write_1h_tokens: 0,
  cache_read_tokens: 10_000,
  output_tokens: 500,
};
const text = ['é字🙂', 'event: message_stop\n\n', '"usage":{"output_tokens":1}'];

const asking = (stream) =>
  admitted(URLS.anthropic, { stream, max_tokens: 1000, messages: [{ role: 'user', content: 'Hi' }] });

async function replyTo(stream, fields = {}) {
  const answer = { text, usage: { input: 100, cache_write: 2000, cache_read: 10_000, output: 500 }, ...fields };
  const model = await startScriptedModel({ script: () => answer });
  try {
    return await askProvider(model, MODELS.anthropic, asking(stream));
  } finally {
    await model.close();
  }
}

const metered = (streamed, ...chunks) => piped(asking(streamed), ...chunks).pipe;

const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

describe.each([true, false])('a reply with stream: %s', (streamed) => {
  test('costs $0.0183 wherever its chunks are split', async () => {
    const bytes = await replyTo(streamed);
    for (let at = 0; at <= bytes.length; at++) {
      const meter = metered(streamed, bytes.subarray(0, at), bytes.subarray(at));
      expect(meter.final()).toEqual(usage);
    }
    expect(costOf(metered(streamed, bytes).final(), priceOf('anthropic/claude-sonnet-4-6', {}))).toBe(18_300_000);
  });

  test('keeps the two kinds of cache write apart', async () => {
    const bytes = await replyTo(streamed, { usage: { cache_write: 3, cache_write_1h: 4 } });
    expect(metered(streamed, bytes).final()).toMatchObject({ cache_write_tokens: 3, cache_write_1h_tokens: 4 });
  });

  test.each([
    ['a web page', '<html>'],
    ['a negative count', '{"usage":{"input_tokens":-1,"output_tokens":1}}'],
    ['an event without usage', event('message_start') + event('message_delta')],
    ['an endless line', `data: ${'a'.repeat(17e6)}`],
  ])('has no usage when it is %s', (_name, body) => {
    const meter = metered(streamed, body, '\n\n');
    expect([meter.input, meter.final()]).toEqual([undefined, undefined]);
  });
});

test('a stream cut at any byte gives what had been said, and can still be ended with an error', async () => {
  const bytes = await replyTo(true);
  const endOf = (words) => bytes.indexOf('\n\n', bytes.indexOf(words)) + 2;
  for (let at = 0; at < bytes.length; at++) {
    const { pipe: meter, text: heard } = piped(asking(true), bytes.subarray(0, at));
    expect([meter.input, meter.final()]).toEqual([
      at >= endOf('message_start') ? { ...usage, output_tokens: 0 } : undefined,
      at >= endOf('message_delta') ? usage : undefined,
    ]);
    expect(eventsIn(heard).at(-1)).toEqual({
      type: 'error',
      error: { type: 'overloaded_error', message: 'The provider ended its reply early.' },
    });
  }
});

test.each([
  ['eof', false],
  ['overloaded', true],
])('a stream broken by %s counts a token for each byte of output', async (cut, failed) => {
  const meter = metered(true, await replyTo(true, { text: ['字'.repeat(1000), 'a'.repeat(1000)], cut }));
  expect([meter.final(), meter.failed, Math.floor(meter.output_seen / 200)]).toEqual([undefined, failed, 20]);
});

test('a body cut at any byte has no usage', async () => {
  const bytes = await replyTo(false);
  for (let at = 0; at < bytes.length; at++) expect(metered(false, bytes.subarray(0, at)).final()).toBeUndefined();
});

test('later figures replace earlier ones, null ones do not, and only a stop makes them final', () => {
  const start = event('message_start', { message: { usage: { input_tokens: 5, cache_read_input_tokens: 6 } } });
  const figures = { input_tokens: null, cache_read_input_tokens: 7, output_tokens: 8 };
  const delta = (stop_reason) => event('message_delta', { delta: { stop_reason }, usage: figures });
  expect(metered(true, start, delta(null)).final()).toBeUndefined();
  expect(metered(true, start, event('unheard_of'), delta('end_turn')).final()).toMatchObject({
    input_tokens: 5,
    cache_read_tokens: 7,
    output_tokens: 8,
  });
});
