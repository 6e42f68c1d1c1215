import { once } from 'node:events';
import { createServer } from 'node:http';
import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand, variablesOf } from '../support/processes.js';
import { sdkAgents } from '../support/sdk-agents.js';
import { eventsOf, runTask, untilEvent } from '../support/sessions.js';
import { eventsIn, MODELS, URLS } from '../support/wire.js';

let host: TestHost;

const plain = {
  anthropic: (text) => ({ stream: true, messages: [{ role: 'user', content: text }] }),
  responses: (text) => ({ stream: true, input: text }),
  gemini: (text) => ({ contents: [{ parts: [{ text }] }] }),
};
const RATE_LIMITS = {
  anthropic: { type: 'rate_limit_error' },
  responses: { code: 'rate_limit_exceeded' },
  gemini: { status: 'RESOURCE_EXHAUSTED' },
};
const agents = Object.keys(plain);

/** A session on this model that is in mid-turn and has spent nothing, and ways to call the proxy as its runner would. */
async function openTurn(model) {
  const running = longCommand();
  const task = host.prompt({ ...bash(running.command), usage: { input: 0, output: 0 } });
  const { session } = await host.api.start_session({ task, model });
  await eventually(() => running.isRunning());
  const { run } = await host.api.get_session({ session });
  const { origin, password } = new URL(variablesOf(host.pidOf('budget')).HARNESS_PROXY_URL);
  const headers = { authorization: `Bearer ${password}`, 'x-harness-run': run, 'x-harness-epoch': '1' };
  return {
    session,
    sdk: (agent, prompt) => sdkAgents[agent]({ url: origin, prompt, tools: ['Read', 'Unlisted'], headers }),
    post: (agent, prompt, signal?) =>
      fetch(origin + URLS[agent], { method: 'POST', headers, signal, body: JSON.stringify(plain[agent](prompt)) }),
    charges: async () => (await eventsOf(host.api, session, 'call.settled')).slice(1),
  };
}

beforeAll(async () => {
  const config = `[prices."${MODELS.compatible}"]\ninput = 1\noutput = 2\ncache_read = 0.5\n`;
  host = await TestHost.start({}, { config });
});

afterAll(() => host?.stop());

// For 100 tokens of fresh input, 10,000 cached and 500 of output.
describe.each([
  [MODELS.anthropic, 10_800_000, 'responses'],
  [MODELS.openai, 20_500_000, 'gemini'],
  [MODELS.google, 8_200_000, 'anthropic'],
  [MODELS.compatible, 6_100_000, 'responses'],
])('on %s', (model, nanos, limited) => {
  let turn;
  beforeAll(async () => (turn = await openTurn(model)));
  afterAll(() => host.api.stop_session({ session: turn.session }));

  test.each(agents)('the %s SDK thinks, calls tools and counts tokens, and is charged exactly', async (agent) => {
    const before = (await turn.charges()).length;
    const usage = { input: 100, cache_read: 10_000, output: 500 };
    const calls = ['a', 'b'].map((path) => ({ name: 'Read', input: { path } }));
    const prompt = host.prompt({ thinking: 'Hm.', calls, usage }, { text: 'Read both.', usage });
    const sdk = turn.sdk(agent, prompt);

    expect(await sdk.count()).toBeGreaterThan(10);
    expect(await sdk.next(true)).toMatchObject({ thinking: 'Hm.', calls });
    expect(await sdk.next(false)).toMatchObject({ text: 'Read both.', usage: { input: 10_100, cached: 10_000 } });
    expect(host.requestsFor(prompt).map(({ tools }) => tools)).toEqual([['Read'], ['Read']]);
    const charge = { nanos, input_tokens: 10_100, output_tokens: 500, estimated: false };
    expect((await turn.charges()).slice(before)).toMatchObject([charge, charge]);
  });

  test('each agent gets events with data while the provider is quiet', async () => {
    const listen = async (agent) => {
      const answer = gate();
      const prompt = host.prompt(() => ({ text: 'At last.', pause: answer.opened }));
      let heard = '';
      for await (const piece of (await turn.post(agent, prompt)).body.pipeThrough(new TextDecoderStream()))
        if (eventsIn((heard += piece)).length >= 3) answer.open();
      expect([heard, host.requestsFor(prompt).length]).toEqual([expect.stringContaining('At last.'), 1]);
    };
    await Promise.all(agents.map(listen));
  });

  test('a stream that breaks ends in one failure, and is not tried again', async () => {
    const prompt = host.prompt(() => ({ text: ['one', 'two', 'three'], cut: 'overloaded' }));
    const events = eventsIn(await (await turn.post('responses', prompt)).text());
    expect(events.filter(({ type }) => /failed|error|completed/.test(type))).toEqual([events.at(-1)]);
    expect([host.requestsFor(prompt).length, (await turn.charges()).at(-1).estimated]).toEqual([1, true]);
  });

  // This ends the turn, so it comes last.
  test(`a 429 reaches a client of ${limited} with its status and retry-after`, async () => {
    const reply = await turn.post(
      limited,
      host.prompt(() => ({ status: 429, headers: { 'retry-after': '70' } })),
    );
    expect([reply.status, reply.headers.get('retry-after'), await reply.json()]).toMatchObject([
      429,
      '70',
      { error: RATE_LIMITS[limited] },
    ]);
  });
});

test("a request to OpenAI that is given up is charged for the provider's count of its input", async () => {
  const { session, post } = await openTurn(MODELS.openai);
  const reader = new AbortController();
  const prompt = `${host.prompt()} ${'word '.repeat(20_000)}`.trim();
  host.scripts.set(prompt, () => ({ text: 'Never.', pause: gate().opened }));
  await post('gemini', prompt, reader.signal);
  reader.abort();

  const [, charge] = await untilEvent(host.api, session, 'call.settled', 2);
  expect([charge.estimated, Math.round(charge.input_tokens / 1000)]).toEqual([true, 25]);
  await host.api.stop_session({ session });
});

test('a signature outlives the proxy, and a tool that was removed is logged', async () => {
  const { session, sdk } = await openTurn(MODELS.anthropic);
  const prompt = host.prompt({ thinking: 'Hm.', calls: [{ name: 'Read', input: {} }] });
  const agent = sdk('gemini', prompt);
  await agent.next(true);
  await host.crash('budget');

  expect((await eventually(() => agent.next(true))).text).toBe('Done.');
  expect(host.requestsFor(prompt)[1].body.messages[1].content[0]).toMatchObject({ type: 'thinking', thinking: 'Hm.' });
  expect((await host.cli(['service', 'logs'])).stdout).toContain('Unlisted');
  await host.api.stop_session({ session });
});

test('a local model needs an address and a price, but no key, and can be free', async () => {
  const keys = [];
  const server = createServer((request, response) => {
    keys.push(request.headers.authorization);
    const chunk = {
      choices: [{ delta: { content: 'Hello.' }, finish_reason: 'stop' }],
      usage: { prompt_tokens: 9, completion_tokens: 2 },
    };
    request.resume().on('end', () => response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model = 'compatible/qwen3:8b';
  const config = `[prices."${model}"]\ninput = 0\noutput = 0\n`;
  const local = await TestHost.start({ HARNESS_COMPATIBLE_BASE_URL: undefined }, { key: false, config });
  try {
    const start = (name) => local.api.start_session({ task: 'Greet me', model: name });
    await expect(start('compatible/other')).rejects.toThrow('[prices."compatible/other"]');
    await expect(start(model)).rejects.toThrow('HARNESS_COMPATIBLE_BASE_URL');
    await expect(start(MODELS.openai)).rejects.toThrow('harness auth set openai');

    await local.json('service', 'stop');
    local.env.HARNESS_COMPATIBLE_BASE_URL = `http://127.0.0.1:${server.address().port}`;
    await local.json('service', 'start');
    const session = await runTask(local.api, { task: 'Greet me', model, budget: { max_cost_usd: 0.01 } });
    expect(session).toMatchObject({ answer: 'Hello.', spend: { cost_usd: 0, estimated: false } });
    expect(new Set(keys)).toEqual(new Set([undefined]));

    expect(
      (await local.cli(['auth', 'set', 'compatible'], { input: 'sk-local', env: { HARNESS_TOKEN: local.ownerToken } }))
        .code,
    ).toBe(0);
    await runTask(local.api, { task: 'Greet me', model });
    expect(keys.at(-1)).toBe('Bearer sk-local');
  } finally {
    await local.stop();
    server.close();
  }
});
