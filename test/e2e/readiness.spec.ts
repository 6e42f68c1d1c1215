import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Readiness } from '@harness/contracts';
import { loadSettings } from '@harness/platform';
import { findRuntime, prepareRuntime } from '@harness/runtimes';
import { bash } from '../support/agent-calls.js';
import { TestHost } from '../support/host.js';
import { followUp, runTask } from '../support/sessions.js';

const scratch = mkdtempSync(join(tmpdir(), 'harness-readiness-'));
const registry = join(scratch, 'registry.json');
const unsafe = join(scratch, 'unsafe');
const MODEL = 'anthropic/claude-haiku-4-5';
let host: TestHost;
let bundle: string;
let digest: string;

const start = () => host.json('service', 'start', '--harness-config', registry);
const statusOf = async (id: string) => (await host.json<Readiness>('list')).runtimes.find((each) => each.id === id);
const ready = () => host.prompt({ text: 'Ready.' });

async function failedChecks() {
  const { code, stdout } = await host.cli(['doctor', '--json']);
  const failed = JSON.parse(stdout).checks.filter(({ status }) => status === 'failed');
  expect(code).toBe(failed.length > 0 ? 1 : 0);
  return failed.map(({ name }) => name);
}

beforeAll(async () => {
  // The host gets a copy of the bundle, since a test changes it.
  const shared = await prepareRuntime(findRuntime('claude-acp'), { root: loadSettings().runtime_root });
  ({ digest } = shared);
  bundle = join(scratch, 'runtimes', basename(shared.directory));
  mkdirSync(dirname(bundle));
  execFileSync('cp', ['-a', shared.directory, bundle]);

  // While the file `unsafe` exists, each sandbox is given a capability.
  const bwrap = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
  const script = `#!/bin/sh
    [ "$1" = --args ] && [ -e ${unsafe} ] || exec ${bwrap} "$@"
    fd=$2; shift 2; exec ${bwrap} --args "$fd" --cap-add CAP_CHOWN "$@"`;
  mkdirSync(join(scratch, 'bin'));
  writeFileSync(join(scratch, 'bin/bwrap'), script, { mode: 0o755 });

  host = await TestHost.start({
    PATH: `${scratch}/bin:${process.env.PATH}`,
    HARNESS_SANDBOX: 'bubblewrap',
    HARNESS_RUNTIME_ROOT: join(scratch, 'runtimes'),
  });
  const entry = await host.json('config', '--target', 'claude-acp', '--model', MODEL);
  const entries = [
    { ...entry, wire_alias: 'claude-sonnet-4-6' },
    { ...entry, id: 'bounded', bounds: { max_requests: 2 } },
    { ...entry, id: 'other-digest', digest: `sha256:${'0'.repeat(64)}` },
    { id: 'absent', target: 'claude-acp', version: '0.0.1', install_on_first_use: false },
  ];
  writeFileSync(registry, JSON.stringify(entries), { mode: 0o600 });
  await host.json('service', 'stop');
}, 600_000);

afterAll(async () => {
  await host?.stop();
  rmSync(scratch, { recursive: true });
});

test('with no host, doctor proves the sandbox itself, and a registry that others can write starts none', async () => {
  expect(await failedChecks()).toEqual([]);
  chmodSync(registry, 0o666);
  await expect(start()).rejects.toMatchObject({ code: 'invalid_settings', message: expect.stringContaining('chmod') });
  chmodSync(registry, 0o600);
  await expect(host.json('service', 'status')).rejects.toMatchObject({ code: 'not_running' });
});

test('a runner that fails a probe stays up to say so, and takes work once the cause is gone', async () => {
  const refusal = { code: 'not_ready', message: expect.stringContaining('The probe no_capabilities failed') };
  writeFileSync(unsafe, '');
  await expect(start()).rejects.toMatchObject(refusal);
  const health = await fetch(`${host.url}/healthz`);
  expect([health.status, await health.json()]).toEqual([503, { error: refusal }]);
  await expect(host.api.start_session({ task: ready() })).rejects.toMatchObject(refusal);
  expect((await host.api.list_sessions({ all: true })).sessions).toEqual([]);
  expect(await statusOf('claude-acp')).toMatchObject({ ready: false, status: 'probe_failed' });
  expect(await failedChecks()).toContain('bubblewrap: no_capabilities');

  rmSync(unsafe);
  await host.json('list');
  expect(await statusOf('claude-acp')).toMatchObject({ ready: true });
  expect((await fetch(`${host.url}/healthz`)).status).toBe(200);
});

test('an entry freezes the digest and the model, and the agent is told the alias', async () => {
  expect(await statusOf('claude-acp')).toMatchObject({ digest, backend_model: MODEL, wire_alias: 'claude-sonnet-4-6' });
  const task = host.prompt(bash('printenv ANTHROPIC_MODEL'));
  expect(await runTask(host.api, { task })).toMatchObject({ status: 'idle', model: MODEL });
  const { body, results } = host.requestsFor(task).at(-1)!;
  expect([body.model, results[0].text.trim()]).toEqual(['claude-haiku-4-5', 'claude-sonnet-4-6']);
  await expect(host.api.start_session({ task, model: 'anthropic/claude-sonnet-4-6' })).rejects.toThrow('freezes');
});

test('an entry alone makes nothing ready', async () => {
  await expect(host.api.start_session({ task: ready(), agent: 'absent' })).rejects.toThrow('`harness prepare absent`');
  await expect(host.api.start_session({ task: ready(), agent: 'other-digest' })).rejects.toThrow('registry freezes');
  await expect(host.json('config', '--target', 'absent')).rejects.toThrow('is not installed');
  expect(await failedChecks()).toEqual(['other-digest 0.117.1']);
});

test("a run's bound outlasts the budget service, ends the turn, and leaves the next message a new run", async () => {
  const first = await runTask(host.api, { task: ready(), agent: 'bounded' });
  await host.crash('budget');
  const endless = host.prompt(bash('true'), bash('true'), bash('true'));
  expect(await followUp(host.api, first.session, endless)).toMatchObject({
    status: 'failed',
    error: { code: 'bound_reached' },
    spend: { model_calls: 2 },
  });
  const next = await followUp(host.api, first.session, ready());
  expect(next).toMatchObject({ status: 'idle', answer: 'Ready.' });
  expect(next.run).not.toBe(first.run);
});

test('a bundle that changes while the host runs takes no task and no message', async () => {
  const { session } = await runTask(host.api, { task: ready() });
  writeFileSync(join(bundle, 'node_modules/added.js'), '');
  const error = { code: 'runtime_unavailable', message: expect.stringContaining('has changed on disk') };
  const text = ready();
  expect(await followUp(host.api, session, text)).toMatchObject({ status: 'failed', error });
  await expect(host.api.start_session({ task: text })).rejects.toMatchObject(error);
  expect(await statusOf('claude-acp')).toMatchObject({ ready: false, status: 'unverified' });
  expect(host.requestsFor(text)).toEqual([]);

  rmSync(join(bundle, 'node_modules/added.js'));
  expect(await followUp(host.api, session, ready())).toMatchObject({ status: 'idle' });
});
