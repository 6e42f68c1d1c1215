import fc from 'fast-check';
import { startScriptedModel } from '../../../test/support/scripted-model/index.js';
import { sdkAgents } from '../../../test/support/sdk-agents.js';
import { admitted, askProvider, MODELS, piped } from '../../../test/support/wire.js';
import { inputTokensOf } from './index.js';

const SEED = 20_260_214;
const pairs = Object.keys(sdkAgents).flatMap((agent) => Object.values(MODELS).map((model) => [agent, model]));

let server;
let script;
beforeAll(async () => (server = await startScriptedModel({ script: (request) => script(request) })));
afterAll(() => server.close());

/** An official SDK whose every request goes through a translation of its own, as after a restart of the proxy. */
function connect(agent, model) {
  const exchanges = [];
  const fetch = async (url, { body }) => {
    const request = admitted(String(url).replace('http://proxy.invalid', ''), body, model);
    const bytes = await askProvider(server, model, request);
    const whole = piped(request, bytes);
    exchanges.push({ request, bytes, ...whole });
    const headers = { 'content-type': request.streamed ? 'text/event-stream' : 'application/json' };
    return new Response(whole.text, { headers });
  };
  const sdk = sdkAgents[agent]({ url: 'http://proxy.invalid', prompt: 'Go', tools: ['read', 'write'], fetch });
  return { sdk, exchanges };
}

const awkward = fc.constantFrom('é字🙂', '\n\n', 'data: [DONE]', '"\\', '\u2028', '\r', ' ');
const words = fc
  .array(fc.oneof(awkward, fc.string({ unit: 'grapheme' })), { maxLength: 4 })
  .map((all) => `a${all.join('')}`);
const input = fc.dictionary(fc.constantFrom('path', 'é', 'n'), fc.oneof(words, fc.integer(), fc.array(words)), {
  noNullPrototype: true,
});
const tokens = fc.integer({ min: 10, max: 5000 });
const answers = fc.record({
  thinking: fc.option(words, { nil: undefined }),
  text: fc.array(words, { minLength: 1, maxLength: 3 }),
  calls: fc.array(fc.record({ name: fc.constantFrom('read', 'write'), input }), { maxLength: 3 }),
  usage: fc.record({ input: tokens, cache_read: tokens, output: tokens }),
});

describe.each(pairs)('an agent that speaks %s, on %s', (agent, model) => {
  test.each([true, false])('reads any reply with its SDK, and can go on from it (streamed: %s)', async (streamed) => {
    const property = fc.asyncProperty(answers, async (answer) => {
      script = ({ step }) => (step === 0 ? answer : { text: 'Done.' });
      const { sdk, exchanges } = connect(agent, model);
      const { input: fresh, cache_read: cached, output } = answer.usage;
      expect(await sdk.next(streamed)).toEqual({
        text: answer.text.join(''),
        thinking: answer.thinking ?? '',
        calls: answer.calls,
        usage: { input: fresh + cached, cached, output },
      });
      const usage = exchanges[0].pipe.final();
      expect([inputTokensOf(usage), usage.cache_read_tokens, usage.output_tokens]).toEqual([
        fresh + cached,
        cached,
        output,
      ]);
      if (answer.calls.length === 0) return;

      expect((await sdk.next(streamed)).text).toBe('Done.');
      expect(server.requests.at(-1).results).toEqual(answer.calls.map(() => ({ text: 'done', is_error: false })));
    });
    await fc.assert(property, { seed: SEED, numRuns: 12 });
  });

  test('gets the same bytes wherever the stream is cut', async () => {
    const property = fc.asyncProperty(
      answers,
      fc.array(fc.nat(), { minLength: 1, maxLength: 60 }),
      async (answer, places) => {
        script = () => answer;
        const { sdk, exchanges } = connect(agent, model);
        await sdk.next(true);
        const [{ request, bytes, text, pipe }] = exchanges;
        const cuts = [0, ...places.map((place) => place % bytes.length).sort((a, b) => a - b)];
        const cut = piped(request, ...cuts.map((start, at) => bytes.subarray(start, cuts[at + 1])));
        expect([cut.text, cut.pipe.final()]).toEqual([text, pipe.final()]);
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: 12 });
  });

  test('gets whole characters from a stream that comes a byte at a time', async () => {
    script = () => ({ calls: [{ name: 'write', input: { path: 'é字🙂' } }] });
    const { sdk, exchanges } = connect(agent, model);
    await sdk.next(true);
    const [{ request, bytes, text }] = exchanges;
    expect(text).toContain('é字🙂');
    expect(piped(request, ...[...bytes].map((byte) => Buffer.of(byte))).text).toBe(text);
  });

  test('gets the first delta before the second has arrived', async () => {
    script = () => ({ text: ['first', 'second'] });
    const { sdk, exchanges } = connect(agent, model);
    await sdk.next(true);
    const [{ request, bytes }] = exchanges;
    expect(request.pipe('test', 0).feed(bytes.subarray(0, bytes.indexOf('second')))).toContain('"first"');
  });

  test.each(['eof', 'overloaded'])('gets an error from its SDK when the stream ends with %s', async (cut) => {
    script = () => ({ text: ['one', 'two', 'three'], cut });
    const { sdk, exchanges } = connect(agent, model);
    // Google's SDK reads an error only when it comes in a packet of its own, and otherwise throws at it unread.
    await expect(sdk.next(true)).rejects.toThrow(/overload|ended its reply early|Incomplete JSON/i);
    expect([exchanges.length, exchanges[0].pipe.final()]).toEqual([1, undefined]);
  });
});
