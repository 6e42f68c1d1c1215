import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { connectMcp } from '../support/mcp-client.js';
import { longCommand } from '../support/processes.js';
import { atRest, eventsOf, followUp, runTask } from '../support/sessions.js';

let host: TestHost;

beforeAll(async () => {
  host = await TestHost.start();
});

afterAll(() => host?.stop());

test('one request id gives one session and one prompt: ten times at once, and again after a restart', async () => {
  const mcp = await connectMcp(host.url, host.ownerToken);
  const task = host.prompt({ text: 'Once.' });
  const args = { task, folder: host.repository(), request_id: 'the same', wait_seconds: 50 };

  const replies = await Promise.all(Array.from({ length: 10 }, () => mcp.call('run_task', args)));
  await host.crash('gateway', 'session', 'approval', 'budget', 'harness-runner');
  // The client is the one from before the restart.
  replies.push(await mcp.call('run_task', args));

  const [{ session, turn }] = replies;
  expect(replies).toMatchObject(Array(11).fill({ session, turn, status: 'idle', answer: 'Once.' }));
  expect((await mcp.call('list_sessions', { all: true })).sessions).toMatchObject([{ session }]);
  expect(host.requestsFor(task)).toHaveLength(1);
  expect(await eventsOf(host.api, session, 'run.prompted')).toHaveLength(1);

  await expect(mcp.call('run_task', { ...args, task: 'Something else' })).rejects.toMatchObject({
    code: 'request_id_reused',
    message: expect.stringContaining('Use a new id'),
  });
  const message = { session, text: host.prompt({ text: 'Twice? No.' }), request_id: 'a message' };
  await Promise.all([mcp.call('send_message', message), mcp.call('send_message', message)]);
  expect(await atRest(host.api, session)).toMatchObject({ answer: 'Twice? No.' });
  expect(host.requestsFor(message.text).map(({ prompts }) => prompts)).toEqual([[task, message.text]]);
  await mcp.client.close();
});

test('when the runner is killed mid-turn, the sandbox goes, the work so far is a proposal, and nothing is resent', async () => {
  const [waiting, detached] = [longCommand(), longCommand()];
  const task = host.prompt(
    bash(`echo half > half.txt; setsid ${detached.command} >/dev/null 2>&1 & ${waiting.command}`),
  );
  const { session } = await host.api.start_session({ task, folder: host.repository() });
  await eventually(() => waiting.isRunning() && detached.isRunning());
  const later = host.prompt({ text: 'The queued one.' });
  await host.api.send_message({ session, text: later });

  await host.crash('harness-runner');

  const after = await eventually(async () => {
    const seen = await atRest(host.api, session);
    return seen.proposal ? seen : false;
  });
  expect([waiting.isRunning(), detached.isRunning()]).toEqual([false, false]);
  expect(after).toMatchObject({
    status: 'interrupted',
    error: { code: 'run_lost' },
    proposal: { partial: true, files: [{ path: 'half.txt', change: 'added' }] },
  });
  const inspected = await host.json('inspect', session);
  expect(inspected.findings.join(' ')).toMatch(/sandbox is confirmed gone.*was sent\. Nobody saw how it ended/);
  expect(await host.json('reconcile', session, '--run-id', inspected.session.run)).toMatchObject({
    status: 'interrupted',
  });
  expect([host.requestsFor(task).length, host.requestsFor(later).length]).toEqual([1, 0]);

  const next = host.prompt(bash('cat half.txt'), { text: 'Going on.' });
  expect(await followUp(host.api, session, next)).toMatchObject({ status: 'idle', proposal: { partial: false } });
  expect(host.requestsFor(next).at(-1).results.at(-1).text).toBe('half');
  expect(host.requestsFor(later).map(({ prompts }) => prompts)).toEqual([[task, next, later]]);
  expect(host.requestsFor(task)).toHaveLength(1);
});

test('a turn and its pending approval outlive every other process', async () => {
  const reply = gate();
  const task = host.prompt(async ({ step }) => {
    if (step === 0) return bash('echo ran >> count.txt # .env');
    await reply.opened;
    return { text: 'Survived.' };
  });
  const { session, waiting, run } = await runTask(host.api, { task, folder: host.repository(), ask: 'programs' });

  await host.crash('gateway', 'session', 'approval', 'budget', 'nats', 'postgres');
  await host.api.approve({ approval: waiting.approval });
  await eventually(() => host.requestsFor(task).length === 2);
  await host.crash('nats', 'postgres');
  reply.open();

  expect(await atRest(host.api, session)).toMatchObject({ status: 'idle', answer: 'Survived.', run });
  expect((await host.api.read_proposal({ session })).patch).toMatch(/@@ -0,0 \+1 @@\n\+ran\n$/);
  expect(host.requestsFor(task)).toHaveLength(2);
});
