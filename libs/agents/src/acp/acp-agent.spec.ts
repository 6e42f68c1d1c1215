import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { loadSettings, packagePath } from '@harness/platform';
import { findRuntime } from '@harness/runtimes';
import { createExecutor } from '@harness/sandbox';
import { pino } from 'pino';
import { recordingHost } from '../../../../test/support/agent-host.js';
import { runtimeMount, startAgent } from '../index.js';

const cwd = '/srv/project';
const option = (kind) => ({ kind, optionId: `id-${kind}`, name: 'Allow' });
const everyOption = ['allow_always', 'reject_always', 'reject_once', 'allow_once'].map(option);
const never = () => new Promise<never>(() => {});
const refuse = async () => ({ allowed: false as const, reason: 'Not that.' });

let root;
let sandbox;
let logged;

async function start(fake = {}, options = {}) {
  writeFileSync(join(root, 'runtime/fake.json'), JSON.stringify({ folder: cwd, options: everyOption, ...fake }));
  return startAgent({
    runtime: { ...findRuntime('claude-acp'), entry: 'agent.mjs' },
    sandbox,
    cwd,
    model: 'none',
    profile: { name: 'builder', instructions: '', tools: ['command'] },
    host: recordingHost(),
    log: pino({}, { write: (line) => logged.push(line) }),
    ...options,
  });
}

const receivedText = () => readFileSync(join(root, 'draft/received.jsonl'), 'utf8');
const received = () =>
  receivedText()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const count = (method) => received().filter((message) => message.method === method).length;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'harness-acp-'));
  logged = [];
  for (const name of ['draft', 'runtime']) mkdirSync(join(root, name));
  copyFileSync(packagePath('test/support/fake-acp-agent.mjs'), join(root, 'runtime/agent.mjs'));
  sandbox = await createExecutor(loadSettings({ HARNESS_HOME: root })).start({
    id: 'run',
    mounts: [{ source: join(root, 'draft'), target: cwd, writable: true }, runtimeMount(join(root, 'runtime'))],
    onConnection: (connection) => connection.destroy(),
  });
});

afterEach(async () => {
  await sandbox.stop();
  rmSync(root, { recursive: true });
});

test('a turn becomes items, each completed once, with ids that never repeat', async () => {
  const host = recordingHost();
  const agent = await start({}, { host });
  expect(await agent.prompt('work')).toEqual({ outcome: 'completed', answer: 'id-allow_once' });
  const id = expect.any(String);
  const operation = { kind: 'command', tool: 'Bash', cwd, command: 'make', paths: [], input: { command: 'make' } };
  expect(host.started).toEqual([{ id, kind: 'tool_call', title: 'Run it', operation, status: 'running' }]);
  expect(host.completed).toEqual([
    { id, kind: 'thought', text: 'Hm' },
    { id, kind: 'message', text: 'Let me see.' },
    { ...host.started[0], status: 'completed', output: 'built' },
    { id, kind: 'message', text: 'id-allow_once' },
  ]);
  expect(host.deltas[2]).toEqual({ item: host.completed[1].id, kind: 'message', offset: 7, text: 'see.' });
  await agent.prompt('work');
  expect(new Set(host.completed.map((item) => item.id)).size).toBe(8);
  expect(logged.join()).toContain('Welcome to the fake agent');
});

test.each([
  ['a refusal', refuse, everyOption, 'id-reject_once'],
  ['a host that fails', () => Promise.reject(new Error('down')), everyOption.toReversed(), 'id-reject_once'],
  ['a refusal with no such option', refuse, ['allow_once', 'reject_always'].map(option), 'cancelled'],
  ['an approval with only a standing option', undefined, ['allow_always', 'reject_once'].map(option), 'cancelled'],
])('%s never allows a call', async (_name, decide, options, answer) => {
  const agent = await start({ options }, { host: recordingHost(decide) });
  expect((await agent.prompt('work')).answer).toBe(answer);
});

describe('an agent with no dialect of its own', () => {
  const runtime = { ...findRuntime('claude-acp'), entry: 'agent.mjs', dialect: 'generic' };

  test("gets its instructions with the first message, and a refusal's reason with the next", async () => {
    const profile = { name: 'builder', instructions: 'Build.', tools: ['command'] };
    const agent = await start({}, { runtime, profile, host: recordingHost(refuse) });
    expect((await agent.prompt('work')).answer).toBe('id-reject_once');
    await agent.prompt('$settings');
    const prompts = received().filter(({ method }) => method === 'session/prompt');
    expect(prompts.map(({ params }) => params.prompt.map(({ text }) => text))).toEqual([
      [expect.stringContaining('Build.'), 'work'],
      [expect.stringContaining('Not that.'), 'Message: $settings'],
    ]);
    expect(count('session/set_mode')).toBe(0);
  });

  test('is refused if its entry names an unknown one', async () => {
    await expect(start({}, { runtime: { ...runtime, dialect: 'other' } })).rejects.toThrow('Use one of: generic');
  });
});

describe('deadlines', () => {
  test.each(['initialize', 'session/new', 'session/resume', 'session/set_mode'])('silence at %s', async (silent) => {
    const starting = start(
      { silent },
      { deadlines: { start_ms: 1500 }, resume: silent === 'session/resume' ? 'old' : undefined },
    );
    await expect(starting.then((agent) => agent.prompt('hello'))).rejects.toMatchObject({
      code: 'agent_timeout',
      message: expect.stringContaining(silent),
    });
  });

  test('silence in a turn ends the agent, and the prompt is not sent again', async () => {
    const host = recordingHost();
    const agent = await start({}, { host, deadlines: { silence_ms: 500 } });
    await expect(agent.prompt('wait')).rejects.toMatchObject({ code: 'agent_timeout' });
    await expect(agent.prompt('again')).rejects.toMatchObject({ code: 'agent_timeout' });
    await agent.exited;
    expect(count('session/prompt')).toBe(1);
  });

  test('an agent that ignores a cancel', async () => {
    const host = recordingHost();
    const agent = await start({ silent: 'session/cancel' }, { host, deadlines: { cancel_ms: 50 } });
    const turn = agent.prompt('run');
    await host.until(() => host.started.length);
    agent.cancel();
    await expect(turn).rejects.toMatchObject({ code: 'agent_timeout' });
    expect(host.completed).toMatchObject([{ status: 'unknown' }]);
  });

  test.each([
    ['a person', 'ask'],
    ['a running tool', 'run'],
    ['the model', 'wait'],
  ])('waiting for %s is not silence', async (_name, scene) => {
    const host = recordingHost(never);
    const agent = await start({}, { host, deadlines: { silence_ms: 100 } });
    const heard = host.until(() => host.started.length + host.deltas.length);
    agent.excuse(scene === 'wait' ? never() : heard);
    const turn = agent.prompt(scene);
    await heard;
    expect(await Promise.race([turn, delay(350, 'still going')])).toBe('still going');
    agent.cancel();
    expect((await turn).outcome).toBe('cancelled');
  });
});

describe('cancelling', () => {
  test('answers an open permission request, and interrupts once', async () => {
    let signal;
    const host = recordingHost((_call, given) => ((signal = given), never()));
    const agent = await start({}, { host });
    agent.cancel();
    const turn = agent.prompt('ask');
    await host.until(() => host.deltas.length);
    expect(signal.aborted).toBe(false);
    agent.cancel();
    agent.cancel();
    expect([(await turn).outcome, signal.aborted]).toEqual(['cancelled', true]);
    agent.cancel();
    expect(await agent.prompt('next')).toEqual({ outcome: 'completed', answer: 'next' });
    expect(count('session/cancel')).toBe(1);
    expect(received().find((message) => message.result).result).toEqual({ outcome: { outcome: 'cancelled' } });
    expect(host.completed.filter((item) => item.kind === 'tool_call')).toMatchObject([
      { id: host.started[0].id, status: 'failed' },
    ]);
  });

  test('before the prompt is out sends nothing', async () => {
    const agent = await start();
    const turn = agent.prompt('work');
    agent.cancel();
    expect(await turn).toEqual({ outcome: 'cancelled', answer: '' });
    expect([count('session/prompt'), count('session/cancel')]).toEqual([0, 0]);
  });

  test('a request that comes with the end of its turn is declined, also when the next turn starts at once', async () => {
    const host = recordingHost();
    const agent = await start({}, { host });
    await agent.prompt('late');
    await agent.prompt('next');
    expect(received().find(({ id }) => id === 'late').result).toEqual({ outcome: { outcome: 'cancelled' } });
    expect(host.asked).toEqual([]);
  });
});

describe('framing', () => {
  test('unknown and malformed requests get an error', async () => {
    expect((await (await start()).prompt('strange')).answer).toBe('-32601 -32602');
  });

  test('a 20 MiB frame parses, and an endless line fails the agent', async () => {
    const agent = await start();
    expect((await agent.prompt('huge')).answer.length).toBe(20 * 2 ** 20);
    await expect(agent.prompt('flood')).rejects.toMatchObject({
      code: 'agent_failed',
      message: expect.stringContaining('limit'),
    });
  });

  test('Unicode line separators split no frame, either way', async () => {
    expect((await (await start()).prompt('a\u2028b\u2029c')).answer).toBe('a\u2028b\u2029c');
    expect(receivedText()).toContain(String.raw`a\u2028b\u2029c`);
  });
});

describe('failures', () => {
  test('a refused resume gives a fresh conversation, and no prompt', async () => {
    expect(await start({}, { resume: 'old' })).toMatchObject({ conversation: 'old', context_lost: false });
    expect(await start({ refuse: 'session/resume' }, { resume: 'old' })).toMatchObject({
      conversation: 'fresh',
      context_lost: true,
    });
    expect(count('session/prompt')).toBe(0);
  });

  test('an error reply fails the turn and keeps the agent', async () => {
    expect(await (await start({ refuse: 'session/prompt' })).prompt('hello')).toEqual({
      outcome: 'failed',
      answer: '',
      error: 'Not today',
    });
  });

  test("a crash gives the agent's last words, and leaves its call unknown", async () => {
    const host = recordingHost();
    await expect((await start({}, { host })).prompt('crash')).rejects.toMatchObject({
      code: 'agent_failed',
      message: expect.stringMatching(/code 7.*out of luck/),
    });
    expect(host.completed).toMatchObject([{ status: 'unknown' }]);
  });

  test.each([{ mode: 'auto' }, { refuse: 'session/set_mode' }])(
    'no prompt goes to an agent that will not ask: %o',
    async (fake) => {
      await expect((await start(fake)).prompt('work')).rejects.toMatchObject({ code: 'agent_failed' });
      expect(count('session/prompt')).toBe(0);
    },
  );

  test('an agent that leaves its mode in a turn is ended', async () => {
    await expect((await start()).prompt('bypass')).rejects.toMatchObject({
      message: expect.stringContaining('bypassPermissions'),
    });
  });
});
