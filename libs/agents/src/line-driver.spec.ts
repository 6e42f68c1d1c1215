import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createLog, loadSettings, packagePath } from '@harness/platform';
import { findProfile } from '@harness/policy';
import { findRuntime } from '@harness/runtimes';
import { createExecutor } from '@harness/sandbox';
import { recordingHost } from '../../../test/support/agent-host.js';
import { eventually } from '../../../test/support/eventually.js';
import { runtimeMount, startAgent } from './index.js';

const cwd = '/srv/project';
let root, sandbox;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'harness-lines-'));
  copyFileSync(packagePath('test/support/fake-line-agent.mjs'), join(root, 'agent.mjs'));
  sandbox = await createExecutor(loadSettings({ HARNESS_HOME: root })).start({
    id: 'run',
    mounts: [{ source: root, target: cwd, writable: true }, runtimeMount(root)],
    onConnection: (connection) => connection.destroy(),
  });
});

afterEach(async () => {
  await sandbox.stop();
  rmSync(root, { recursive: true });
});

const received = (pattern) =>
  readFileSync(join(root, 'received'), 'utf8')
    .split('\n')
    .filter((line) => pattern.test(line));

describe.each(['codex', 'claude-code'])('the %s driver', (id) => {
  function start(fake = {}, options = {}) {
    const pin = findRuntime(id);
    const env = { ...pin.env, PROTOCOL: id, LOG: `${cwd}/received`, ...fake };
    const [profile, log] = [findProfile('builder'), createLog('agent', 'error')];
    const runtime = { ...pin, entry: 'agent.mjs', env };
    return startAgent({ runtime, sandbox, cwd, model: 'none', profile, host: recordingHost(), log, ...options });
  }
  const timedOut = (words) => ({ code: 'agent_timeout', message: expect.stringContaining(words) });

  test('gives up on an agent that is silent at its start, in a turn or at a cancel', async () => {
    await expect(start({ SILENT_AT: 'initialize' }, { deadlines: { start_ms: 50 } })).rejects.toMatchObject(
      timedOut('did not answer initialize'),
    );
    const silent = await start({}, { deadlines: { silence_ms: 50 } });
    await expect(silent.prompt('wait')).rejects.toMatchObject(timedOut('no sign of life'));
    await silent.exited;

    const deaf = await start({ SILENT_AT: 'interrupt' }, { deadlines: { cancel_ms: 50 } });
    const turn = deaf.prompt('wait');
    deaf.cancel();
    await expect(turn).rejects.toMatchObject(timedOut('did not stop'));
  });

  test('waits for a person past the silence limit, and two cancels send one interrupt and allow nothing', async () => {
    const host = recordingHost(() => new Promise(() => {}));
    const agent = await start({}, { host, deadlines: { silence_ms: 500 } });
    const turn = agent.prompt('ask');
    await host.until(() => host.asked.length);
    await delay(700);
    agent.cancel();
    agent.cancel();
    expect((await turn).outcome).toBe('cancelled');
    agent.cancel();

    await eventually(() => received(/"cancel"|"deny"/).length === 1);
    expect(received(/"(turn\/)?interrupt",|"interrupt"}/).length).toBe(1);
    expect(host.completed).toMatchObject([{ status: 'failed', output: 'The turn ended before this was allowed.' }]);
  });

  test('declines a request that comes with the end of the turn, and answers odd ones with an error', async () => {
    const host = recordingHost();
    const agent = await start({}, { host });
    expect((await agent.prompt('late')).outcome).toBe('completed');
    expect((await agent.prompt('odd')).outcome).toBe('completed');

    await eventually(() => received(/"odd".*"error"/).length === 2);
    expect(received(/"decline"|"deny"/).length).toBe(1);
    expect(host.asked).toEqual([]);
  });

  test('refuses a call when the host cannot decide', async () => {
    const agent = await start({}, { host: recordingHost(() => Promise.reject(new Error('down'))) });
    const turn = agent.prompt('ask');
    await eventually(() => received(/"decline"|"deny"/).length === 1);
    agent.cancel();
    await turn;
    expect(received(/could not decide/).length).toBe(1);
  });

  test('ends an agent that takes another mode, or uses a tool without asking', async () => {
    await expect(start({ MODE: 'never' }).then((agent) => agent.prompt('wait'))).rejects.toThrow('the mode "never"');
    await expect((await start()).prompt('unasked')).rejects.toThrow('without asking');
  });

  test('reads a 20 MiB frame, and fails on a flood with no line feed', async () => {
    const agent = await start();
    expect((await agent.prompt('huge')).answer.length).toBe(20 * 2 ** 20 + 2);
    await expect(agent.prompt('flood')).rejects.toMatchObject({ code: 'agent_failed' });
  });
});
