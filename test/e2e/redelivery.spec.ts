import { join } from 'node:path';
import { BusConnection } from '@harness/bus';
import { createLog } from '@harness/platform';
import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { variablesOf } from '../support/processes.js';
import { startReplica } from '../support/replica.js';
import { atRest, followUp, runTask, timeline } from '../support/sessions.js';

let host: TestHost;
let replicas = [];
let nats;

const countOf = (events, type) => events.filter((event) => event.type === type).length;

beforeAll(async () => {
  host = await TestHost.start();
  replicas = await Promise.all([
    startReplica(host, 'session'),
    startReplica(host, 'approval'),
    startReplica(host, 'harness-runner', { HARNESS_CODING_ROOT: join(host.home, 'coding-2') }),
  ]);
  ({ nats } = await BusConnection.open(
    variablesOf(host.pidOf('session')).HARNESS_NATS_URL,
    'test',
    createLog('test', 'silent'),
  ));
});

afterAll(async () => {
  await Promise.all([nats?.close(), ...replicas.map((replica) => replica.stop())]);
  await host?.stop();
});

test('with two of each worker and every command repeated, at once and later, nothing happens twice', async () => {
  const jetstream = nats.jetstream();
  const commands = new Map();
  // The copies have no message id, so JetStream's duplicate window does not catch them.
  const copying = nats.subscribe('commands.>', {
    callback: (_error, { subject, data }) => {
      const text = Buffer.from(data).toString();
      if (commands.has(text)) return;
      commands.set(text, subject);
      void jetstream.publish(subject, text);
    },
  });
  const folder = host.repository();
  const task = host.prompt(bash('echo ran >> count.txt; cat .env'), { text: 'Once.' });

  const { session, waiting } = await runTask(host.api, { task, folder });
  await host.api.approve({ approval: waiting.approval });
  await atRest(host.api, session);
  await host.api.apply_proposal({ session });
  await host.api.revert_proposal({ session });

  copying.unsubscribe();
  for (const [text, subject] of [...commands].reverse()) await jetstream.publish(subject, text);
  const manager = await nats.jetstreamManager();
  await eventually(async () => (await manager.streams.info('COMMANDS')).state.messages === 0);

  const events = await timeline(host.api, session);
  const once = [
    'session.created',
    'run.claimed',
    'run.prompted',
    'approval.delivered',
    'proposal.applied',
    'proposal.reverted',
  ];
  expect(once.map((type) => [type, countOf(events, type)])).toEqual(once.map((type) => [type, 1]));
  expect(await host.api.get_session({ session })).toMatchObject({
    answer: 'Once.',
    spend: { model_calls: 2, cost_usd: 0.0012 },
  });
  expect(host.requestsFor(task)).toHaveLength(2);
  expect((await host.api.list_sessions({ all: true })).sessions).toHaveLength(1);
});

test('wiping JetStream loses nothing, not even the end of a turn that nobody had yet heard of', async () => {
  const reply = gate();
  const task = host.prompt({ text: 'Kept.', pause: reply.opened });
  const { session } = await host.api.start_session({ task });
  await eventually(() => host.requestsFor(task).length === 1);
  await Promise.all(replicas.splice(0, 1).map((replica) => replica.stop()));

  process.kill(host.pidOf('session'), 'SIGSTOP');
  reply.open();
  await eventually(async () => countOf(await timeline(host.api, session), 'run.turn_finished') === 1);
  const manager = await nats.jetstreamManager();
  for (const name of ['COMMANDS', 'EVENTS']) await manager.streams.delete(name);
  await host.crash('session');

  expect(await atRest(host.api, session)).toMatchObject({ status: 'idle', answer: 'Kept.' });
  expect((await followUp(host.api, session, host.prompt())).answer).toBe('Done.');
});
