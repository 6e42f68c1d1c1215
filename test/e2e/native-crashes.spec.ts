import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '@harness/platform';
import pg from 'pg';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { exec, finished, pendingOf, program } from '../support/native.js';
import { variablesOf } from '../support/processes.js';
import { eventsOf, followUp, untilEvent } from '../support/sessions.js';

let host: TestHost;
let supervisor: number;
let variables: NodeJS.ProcessEnv;
let runner: ChildProcess;
let closing = false;

/** Starts the runner again at once whenever it ends. The supervisor, which is paused, would wait ever longer. */
function keepRunner(): void {
  runner = spawn(process.execPath, [packagePath('dist/harness-runner.js')], {
    env: variables,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  }).once('exit', () => closing || keepRunner());
}

async function restart(signal: NodeJS.Signals, fault_points = ''): Promise<void> {
  variables.HARNESS_FAULT_POINTS = fault_points;
  runner.kill(signal);
  await once(runner, 'exit');
  await eventually(async () => (await fetch(`${host.url}/healthz`)).ok);
}

beforeAll(async () => {
  host = await TestHost.start();
  const { NODE_CHANNEL_FD: _supervisors, ...inherited } = variablesOf(host.pidOf('harness-runner'));
  variables = inherited;
  supervisor = JSON.parse(readFileSync(join(host.home, 'host.json'), 'utf8')).pid;
  process.kill(supervisor, 'SIGSTOP');
  process.kill(host.pidOf('harness-runner'), 'SIGKILL');
  keepRunner();
  await eventually(async () => (await fetch(`${host.url}/healthz`)).ok);
});
afterAll(async () => {
  closing = true;
  runner.kill();
  await once(runner, 'exit');
  process.kill(supervisor, 'SIGCONT');
  await host.stop();
});

const send = async (session: string, code: string) => JSON.parse((await followUp(host.api, session, code)).answer!);

test('a ten-call program whose runner is killed at each boundary of its journal has no effect twice', async () => {
  // A call that is cut after `started` never gets to `executed`, so those two take turns. Call 9 only reads.
  const middles = ['none', 'executed', 'started'];
  const middleOf = (call: number) => (call === 9 ? 'executed' : middles[call % 3]!);
  const calls = [...Array(10).keys()];
  const points = calls.flatMap((call) => ['allowed', middleOf(call), 'settled'].map((point) => `${point}:${call}`));
  await restart('SIGKILL', points.join());
  const task = host.prompt(
    program(`const seen = [];
      for (let n = 0; n < 9; n++) seen.push(await shell.run("echo " + n + " >> log").then(() => "ok", (error) => error.code));
      return [seen.join(), await files.read("log")];`),
  );
  const { session } = await host.api.start_session({ task, agent: 'native' });
  await eventually(async () => (await host.api.get_session({ session })).status === 'idle', 280_000);

  expect(await eventsOf(host.api, session, 'run.reclaimed')).toHaveLength(27);
  expect(host.requestsFor(task)).toHaveLength(2);
  const [result, told] = host.requestsFor(task)[1]!.results[0]!.text.split('\n\n');
  expect(JSON.parse(result!)).toEqual([Array(3).fill('ok,unknown,unknown').join(), '0\n1\n3\n4\n6\n7\n']);
  expect(told).toMatch(/^The outcome of these calls is unknown.*(\n- shell.run .*echo [124578].*){6}$/);
  const items = (await eventsOf(host.api, session, 'item.completed')).map(({ item }) => item);
  expect(items.slice(0, 3).map(({ title, status }) => `${title}: ${status}`)).toEqual([
    'Run echo 0 >> log: completed',
    'Run echo 1 >> log: unknown',
    'Run echo 2 >> log: unknown',
  ]);
  expect(items).toHaveLength(12);
}, 300_000);

/** Three calls at once, with arguments from the clock and from chance. The second asks, and the one named `y` ends last. */
const parallel = (first: string, last: string) => `
  const stamp = () => Date.now() + "-" + Math.random();
  const before = { x: "", y: "until grep -qs x log; do sleep 0.02; done; " };
  const append = (name) => shell.run(before[name] + "echo " + name + " " + stamp() + " >> log");
  await Promise.all([append("${first}"), files.write(".env", stamp()), append("${last}")]);
  return (await files.read("log")).replace(/[^xy]/g, "");`;

async function suspended(code: string) {
  const { session } = await exec(host, code);
  await untilEvent(host.api, session, 'item.completed', 2);
  return { session, approval: (await pendingOf(host, session))[0]! };
}

test('an approval outlives a crash and a shutdown and works once, unless its program has diverged', async () => {
  await restart('SIGKILL');
  const reply = gate();
  const task = host.prompt({ text: 'Late.', pause: reply.opened });
  const thinking = await host.api.start_session({ task, agent: 'native' });
  const [changed, ...kept] = await Promise.all(
    [parallel('x', 'y'), parallel('x', 'y'), parallel('y', 'x')].map(suspended),
  );
  const short = { task: host.prompt(program('return 1;')), agent: 'native', budget: { max_model_calls: 1 } };
  const paused = await host.api.start_session(short);
  const [more] = await pendingOf(host, paused.session);
  const database = new pg.Client({ connectionString: variables.HARNESS_DATABASE_URL });
  await database.connect();
  const tamper = "update events set data = replace(data, 'echo x', 'echo z') where stream = $1";
  await database.query(tamper, [`program-${changed!.session}-1`]).finally(() => database.end());

  await restart('SIGKILL');
  expect((await finished(host, changed!.session)).error?.message).toContain('no longer matches its journal');
  await expect(host.api.approve({ approval: changed!.approval.id })).rejects.toThrow(/withdrawn|no longer/);
  expect((await send(changed!.session, 'return files.list();')).result).toEqual(['log']);

  await restart('SIGTERM');
  reply.open();
  expect(await finished(host, thinking.session)).toMatchObject({ status: 'idle', answer: 'Late.' });
  expect(await pendingOf(host, paused.session)).toEqual([more]);
  await host.api.approve({ approval: more!.id });
  expect(await finished(host, paused.session)).toMatchObject({ status: 'idle', spend: { model_calls: 2 } });
  for (const { session, approval } of kept) {
    expect(await pendingOf(host, session)).toEqual([approval]);
    await host.api.approve({ approval: approval.id });
    expect(JSON.parse((await finished(host, session)).answer!).result).toBe('xy');
    expect(await eventsOf(host.api, session, 'approval.requested')).toHaveLength(1);
    expect(await eventsOf(host.api, session, 'approval.returned')).toEqual([
      { approval: approval.id, status: 'completed' },
    ]);
  }
});
