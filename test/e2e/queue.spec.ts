import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { atRest, eventsOf, followUp, runTask } from '../support/sessions.js';

let host: TestHost;

beforeAll(async () => {
  host = await TestHost.start({ HARNESS_RUNS_ALIVE: '6' });
});

afterAll(() => host?.stop());

test('ten tasks in a row all run, and the first, stopped to make room, resumes its conversation', async () => {
  const folder = host.repository();
  const done = [];
  for (let n = 0; n < 10; n++) {
    const task = host.prompt({ text: `Answer ${n}` });
    done.push({ task, ...(await runTask(host.api, { task, folder })) });
  }
  expect(done).toMatchObject(done.map((_each, n) => ({ status: 'idle', answer: `Answer ${n}` })));

  const [{ session, task, run }] = done;
  expect(await eventsOf(host.api, session, 'run.stop_requested')).toEqual([{ reason: 'room' }]);
  const text = host.prompt({ text: 'I remember.' });
  const resumed = await followUp(host.api, session, text);
  expect(resumed).toMatchObject({ status: 'idle', answer: 'I remember.' });
  expect(resumed.run).not.toBe(run);
  expect(host.requestsFor(text)[0].prompts).toEqual([task, text]);
}, 240_000);

test('of five at once, four that wait for a person leave the fifth a slot, and then all finish', async () => {
  const folder = host.repository();
  const tasks = [0, 1, 2, 3].map((n) => host.prompt(bash('cat .env'), { text: `Answer ${n}` }));
  tasks.push(host.prompt({ text: 'Answer 4' }));

  const first = await Promise.all(tasks.map((task) => runTask(host.api, { task, folder })));
  expect(first.map(({ status }) => status)).toEqual(['waiting', 'waiting', 'waiting', 'waiting', 'idle']);
  const { approvals } = await host.json('inbox', 'list');
  expect(approvals).toHaveLength(4);
  await Promise.all(approvals.map(({ id, digest }) => host.api.approve({ approval: id, digest })));

  const last = await Promise.all(first.map(({ session }) => atRest(host.api, session)));
  expect(last).toMatchObject(tasks.map((_task, n) => ({ status: 'idle', answer: `Answer ${n}` })));
}, 240_000);

test('a fifth working run queues, says why, and starts when a slot is free', async () => {
  const gates = [gate(), gate(), gate(), gate()];
  const tasks = gates.map(({ opened }) => host.prompt({ text: 'Slow.', pause: opened }));
  const working = await Promise.all(tasks.map((task) => host.api.start_session({ task })));
  await eventually(() => tasks.every((task) => host.requestsFor(task).length === 1));

  const fifth = await host.api.start_session({ task: host.prompt({ text: 'At last.' }) });
  const sixth = await host.api.start_session({ task: host.prompt({ text: 'Never.' }) });
  expect(fifth).toMatchObject({ status: 'queued', run: null, note: expect.stringContaining('all 4 slots') });
  expect(await host.api.stop_session({ session: sixth.session })).toMatchObject({ status: 'stopped', run: null });

  gates[0].open();
  expect(await atRest(host.api, fifth.session)).toMatchObject({ status: 'idle', answer: 'At last.' });
  for (const { open } of gates) open();
  const rest = await Promise.all(working.map(({ session }) => atRest(host.api, session)));
  expect(rest.map(({ answer }) => answer)).toEqual(Array(4).fill('Slow.'));
}, 240_000);
