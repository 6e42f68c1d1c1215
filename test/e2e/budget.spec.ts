import { bash } from '../support/agent-calls.js';
import { gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand } from '../support/processes.js';
import { atRest, eventsOf, followUp, runTask } from '../support/sessions.js';

let host: TestHost;

/** $0.15 a step. */
const dear = { ...bash('true'), usage: { input: 0, output: 10_000 } };

beforeAll(async () => {
  host = await TestHost.start();
});

afterAll(() => host?.stop());

test("a turn's cost is the provider's usage at the model's prices, cache included", async () => {
  const usage = { input: 100, cache_write: 2000, cache_read: 10_000, output: 500 };
  const { session, spend } = await runTask(host.api, { task: host.prompt({ text: 'Cheap.', usage }) });

  expect(spend).toEqual({
    cost_usd: 0.0183,
    model_calls: 1,
    input_tokens: 12_100,
    output_tokens: 500,
    estimated: false,
  });
  expect(await host.json('spend')).toMatchObject({
    days: [{ ...spend, max_cost_usd: 50 }],
    sessions: [{ ...spend, session, max_cost_usd: 10 }],
  });
});

test('an unattended session fails at its limit, and has not passed it', async () => {
  const task = host.prompt(() => dear);
  const { status, error, spend } = await runTask(host.api, { task, unattended: true, budget: { max_cost_usd: 0.5 } });

  expect([status, error.code]).toEqual(['failed', 'budget_exhausted']);
  expect(spend.cost_usd).toBeLessThanOrEqual(0.5);
  expect(spend.cost_usd).toBeGreaterThanOrEqual(0.3);
  expect(await host.api.list_approvals({})).toEqual({ approvals: [] });
});

test('an attended session pauses at its limit, goes on with the amount given, and fails when refused', async () => {
  const task = host.prompt(() => dear);
  const first = await runTask(host.api, { task, budget: { max_cost_usd: 0.3 } });
  expect(first).toMatchObject({ status: 'waiting', waiting: { kind: 'budget' } });
  expect(first.spend.cost_usd).toBeLessThanOrEqual(0.3);

  await host.json('inbox', 'approve', first.waiting.approval, '--amount', '0.4');
  const second = await atRest(host.api, first.session);
  const [{ operation }] = (await host.api.list_approvals({})).approvals;
  expect(operation).toMatchObject({ limit: 'max_cost_usd', ceiling: 0.7, used: second.spend.cost_usd });
  expect(second.spend.cost_usd).toBeGreaterThan(0.3);

  await host.api.deny({ approval: second.waiting.approval });
  expect(await atRest(host.api, first.session)).toMatchObject({
    status: 'failed',
    error: { code: 'budget_exhausted' },
    spend: second.spend,
  });
});

test('model calls are a limit too', async () => {
  const task = host.prompt(bash('true'), bash('true'), { text: 'Three calls.' });
  const { session, waiting, spend } = await runTask(host.api, { task, budget: { max_model_calls: 2 } });
  expect([waiting.kind, spend.model_calls]).toEqual(['budget', 2]);

  await host.api.approve({ approval: waiting.approval });
  expect(await atRest(host.api, session)).toMatchObject({ answer: 'Three calls.', spend: { model_calls: 3 } });
});

test('working time is a limit: an unattended turn is cut off, and an attended one asks', async () => {
  const running = longCommand();
  const reply = gate();
  const budget = { max_wall_seconds: 2 };
  const [unattended, attended] = await Promise.all([
    runTask(host.api, { task: host.prompt(bash(running.command)), budget, unattended: true }),
    runTask(host.api, { task: host.prompt({ ...bash('true'), pause: reply.opened }, { text: 'In time.' }), budget }),
  ]);
  expect(unattended).toMatchObject({ status: 'failed', error: { code: 'budget_exhausted' } });
  expect(running.isRunning()).toBe(false);

  expect(attended.waiting.kind).toBe('budget');
  reply.open();
  await host.api.approve({ approval: attended.waiting.approval, amount: 600 });
  expect(await atRest(host.api, attended.session)).toMatchObject({ status: 'idle', answer: 'In time.' });
});

test('a 429 or a 529 is tried again a bounded number of times, each under a reservation of its own', async () => {
  const busy = (status) => ({ status, headers: { 'retry-after': '0' } });
  const replies = [busy(429), busy(529), { text: 'Third time.' }];
  const lucky = await runTask(host.api, { task: host.prompt(() => replies.shift()) });
  expect(lucky).toMatchObject({ answer: 'Third time.', spend: { model_calls: 3, cost_usd: 0.0006 } });
  expect(await eventsOf(host.api, lucky.session, 'call.reserved')).toHaveLength(3);

  const text = host.prompt(() => busy(529));
  expect(await followUp(host.api, lucky.session, text)).toMatchObject({
    status: 'failed',
    error: { code: 'provider_error', message: expect.stringContaining('529') },
  });
  expect(host.requestsFor(text)).toHaveLength(4);
});

test.each(['eof', 'overloaded'])(
  'a stream that is cut (%s) is charged an estimate, and the agent tries again',
  async (cut) => {
    const replies = [{ text: ['a', 'b', 'c'], cut }, { text: 'Whole.' }];
    expect(await runTask(host.api, { task: host.prompt(() => replies.shift()) })).toMatchObject({
      answer: 'Whole.',
      spend: { model_calls: 2, estimated: true },
    });
  },
);

test('a wrong key says so and costs nothing, and the session goes on once it is put right', async () => {
  await host.api.set_key({ provider: 'anthropic', key: 'sk-wrong' });
  const { session, ...failed } = await runTask(host.api, { task: host.prompt() });
  expect(failed).toMatchObject({
    status: 'failed',
    error: { code: 'invalid_key', message: expect.stringContaining('harness auth set anthropic') },
    spend: { cost_usd: 0, model_calls: 1 },
  });

  await host.json('auth', 'remove', 'anthropic');
  expect((await followUp(host.api, session, host.prompt())).error.code).toBe('no_key');
  await host.api.set_key({ provider: 'anthropic', key: host.model.key });
  expect((await followUp(host.api, session, host.prompt())).status).toBe('idle');
});
