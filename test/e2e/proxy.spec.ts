import { freePort } from '@harness/local-host';
import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand, variablesOf } from '../support/processes.js';
import { startReplica } from '../support/replica.js';
import { eventsOf, runTask, untilEvent } from '../support/sessions.js';

let host: TestHost;
let proxy: URL;
let replica;

const messages = (prompt, more = {}) => ({
  model: 'anything',
  max_tokens: 1000,
  stream: true,
  tools: [{ name: 'Bash', input_schema: { type: 'object' } }],
  messages: [{ role: 'user', content: prompt }],
  ...more,
});

/** A session in mid-turn that has spent nothing, and a way to call the proxy as its runner would. */
async function openTurn(budget = {}) {
  const running = longCommand();
  const task = host.prompt({ ...bash(running.command), usage: { input: 0, output: 0 } });
  const { session } = await host.api.start_session({ task, budget });
  await eventually(() => running.isRunning());
  const { run } = await host.api.get_session({ session });
  const post = (body, { to = proxy, path = '/v1/messages', headers = {}, signal = null } = {}) =>
    fetch(to.origin + path, {
      method: 'POST',
      body: JSON.stringify(body),
      signal,
      headers: {
        'anthropic-version': '2023-06-01',
        authorization: `Bearer ${to.password}`,
        'x-harness-run': run,
        'x-harness-epoch': '1',
        ...headers,
      },
    });
  const spend = async () => (await host.api.get_session({ session })).spend;
  return { session, post, spend };
}

beforeAll(async () => {
  host = await TestHost.start({ HARNESS_RUNS_LEASE_SECONDS: '5', HARNESS_RUNS_SLOTS: '20' });
  proxy = new URL(variablesOf(host.pidOf('budget')).HARNESS_PROXY_URL);
});

afterAll(() => Promise.all([replica?.stop(), host?.stop()]));

test('a reply costs the same streamed or not, and counting tokens is free', async () => {
  const { session, post, spend } = await openTurn();
  const prompt = host.prompt({
    text: 'Hi.',
    usage: { input: 100, cache_write: 2000, cache_read: 10_000, output: 500 },
  });

  expect(await (await post(messages(prompt))).text()).toContain('event: message_stop');
  expect(await (await post(messages(prompt, { stream: false }))).json()).toMatchObject({ content: [{ text: 'Hi.' }] });
  const counted = await post(
    { model: 'x', messages: messages(prompt).messages },
    { path: '/v1/messages/count_tokens' },
  );

  expect(await counted.json()).toEqual({ input_tokens: expect.any(Number) });
  expect((await eventsOf(host.api, session, 'call.settled')).map(({ nanos }) => nanos)).toEqual([
    0, 18_300_000, 18_300_000,
  ]);
  expect(await spend()).toMatchObject({ cost_usd: 0.0366, model_calls: 3 });
  expect(host.requestsFor(prompt).map(({ body }) => body.model)).toEqual(['claude-sonnet-4-6', 'claude-sonnet-4-6']);
});

test("5 MB passes, and 33 MB gets a 413 in the caller's format and reserves nothing, from a sandbox too", async () => {
  const { post, spend } = await openTurn();
  const padded = (megabytes) => messages(host.prompt(), { system: 'x'.repeat(megabytes * 1e6) });

  const [small, large] = [await post(padded(5)), await post(padded(33))];
  expect([small.status, await small.text()]).toEqual([200, expect.stringContaining('message_stop')]);
  expect([large.status, await large.json()]).toMatchObject([
    413,
    { type: 'error', error: { type: 'request_too_large' } },
  ]);
  expect((await spend()).model_calls).toBe(2);

  const send = `fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body: "x".repeat(33e6) })`;
  const task = host.prompt(
    bash(`node -e '${send}.then(async (r) => console.log(r.status, (await r.json()).error.type))'`),
  );
  expect((await runTask(host.api, { task })).spend.model_calls).toBe(2);
  expect(host.requestsFor(task)[1].results[0].text).toBe('413 request_too_large');
});

test('it serves only a runner, only the current epoch, and only during a turn', async () => {
  const { session, post } = await openTurn();
  const body = messages(host.prompt());
  const statuses = [
    (await post(body, { headers: { authorization: `Bearer ${host.ownerToken}` } })).status,
    (await post(body, { headers: { 'x-harness-epoch': '0' } })).status,
  ];
  await host.api.cancel_turn({ session });
  statuses.push((await post(body)).status);

  expect(statuses).toEqual([401, 400, 400]);
  expect(host.requestsFor(body.messages[0].content)).toEqual([]);
});

test('of twenty $0.30 requests on a $1 budget, over two processes, three go and the rest wait', async () => {
  const other = new URL(proxy);
  other.port = String(await freePort());
  replica = await startReplica(host, 'budget', { HARNESS_PROXY_URL: other.href });
  const { session, post, spend } = await openTurn({ max_cost_usd: 1 });
  const end = gate();
  const prompt = host.prompt({ text: 'Long.', usage: { input: 10, output: 19_000 }, pause: end.opened });
  const body = messages(prompt, { max_tokens: 19_400 });

  let answered = 0;
  const statuses = Array.from({ length: 20 }, async (_each, n) => {
    const reply = await post(body, { to: n % 2 ? proxy : other });
    await reply.text();
    answered++;
    return reply.status;
  });
  await untilEvent(host.api, session, 'call.input_known', 3);
  expect([host.requestsFor(prompt).length, answered]).toEqual([3, 0]);
  end.open();

  // What is left pays for one more, with its max_tokens lowered.
  expect((await Promise.all(statuses)).sort((a, b) => a - b)).toEqual([...Array(4).fill(200), ...Array(16).fill(402)]);
  expect(host.requestsFor(prompt).at(-1).body.max_tokens).toBeLessThan(10_000);
  expect((await spend()).cost_usd).toBeLessThanOrEqual(1);
});

test('a hundred refusals leave no hold, and a max_tokens that cannot be paid for is lowered to fit', async () => {
  const { post, spend } = await openTurn({ max_cost_usd: 0.5 });
  const refused = messages(
    host.prompt(() => ({ status: 400 })),
    { max_tokens: 128_000 },
  );
  for (let n = 0; n < 100; n++) expect((await post(refused)).status).toBe(400);

  const prompt = host.prompt({ text: 'As long as it may be.', usage: { output: 128_000 } });
  await (await post(messages(prompt, { max_tokens: 128_000 }))).text();
  expect(host.requestsFor(prompt)[0].body.max_tokens).toBeGreaterThan(30_000);
  expect((await spend()).cost_usd).toBeLessThanOrEqual(0.5);
});

test.each([
  ['its reader leaves', async (reader) => reader.abort()],
  ['the budget service is killed', () => host.crash('budget')],
])('a stream is charged once, its known input and an estimate, when %s', async (_how, cut) => {
  const { session, post, spend } = await openTurn();
  const reader = new AbortController();
  const prompt = host.prompt({ text: 'Never.', usage: { input: 5000 }, pause: gate().opened });
  await post(messages(prompt, { max_tokens: 30_000 }), { signal: reader.signal });
  await eventually(async () =>
    (await eventsOf(host.api, session, 'call.input_known')).some((call) => call.input_tokens === 5000),
  );

  await cut(reader);

  await host.requestsFor(prompt)[0].closed;
  const [, charge, ...more] = await untilEvent(host.api, session, 'call.settled', 2);
  expect([charge.estimated, charge.input_tokens, more]).toEqual([true, 5000, []]);
  expect(charge.output_tokens).toBeGreaterThanOrEqual(500);
  expect(charge.nanos).toBe(5000 * 3000 + charge.output_tokens * 15_000);
  expect(await spend()).toMatchObject({ estimated: true, cost_usd: charge.nanos / 1e9 });
});
