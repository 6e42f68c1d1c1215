import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@harness/local-host';
import { bash } from '../support/agent-calls.js';
import { eventually } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand } from '../support/processes.js';
import { atRest, followUp, runTask, timeline } from '../support/sessions.js';
import { compose } from './compose-driver.js';
import { docker } from './engine.js';

const SERVICES = ['gateway', 'session', 'approval', 'budget', 'harness-runner'];
const CONFIG_KEY = 'sk-ant-scripted-model-key';
/** Root has the test's projects belong to somebody else, as they would on a workstation. */
const user = process.getuid() === 0 ? 4321 : process.getuid();

let host: TestHost;

const inside = (service: string, script: string) => compose(host, ['exec', '-T', service, 'sh', '-c', script]);
const inspect = async (service: string) =>
  JSON.parse(docker('inspect', await compose(host, ['ps', '--all', '--quiet', service])))[0];
const sandboxesOf = (run: string) => docker('ps', '--all', '--quiet', `--filter=label=harness-host.sandbox=${run}`);

function usersRepository(): string {
  const folder = host.repository();
  execFileSync('chown', ['-R', String(user), folder]);
  return folder;
}

beforeAll(async () => {
  const config = `[anthropic]\napi_key = "${CONFIG_KEY}"\n`;
  // With no roots given, the workspace is the user's home directory, which holds the host's own home.
  const prepare = ({ scratch }: TestHost) => execFileSync('chown', ['-R', String(user), scratch]);
  host = await TestHost.start({ HARNESS_WORKSPACE_ROOTS: undefined }, { key: false, config, prepare });
});

afterAll(() => host.stop());

test('it says how to begin, and the CLI works in the containers and from the shell', async () => {
  expect(await compose(host, ['logs', 'gateway'])).toMatch(/harness open[^]*\/mcp[^]*token create --role client/);
  expect(JSON.parse(await inside('gateway', 'harness sessions --json'))).toMatchObject({ sessions: [] });
  expect(JSON.parse(await inside('gateway', 'harness list --json'))).toMatchObject({ executor: 'docker' });
  expect(JSON.parse(await inside('harness-runner', 'harness prepare --json')).runtimes).toMatchObject([
    { id: 'claude-acp', installed: false },
  ]);

  const { url, processes } = await host.json('service', 'status');
  expect([url, processes.map(({ name }) => name)]).toEqual([host.url, [...SERVICES, 'postgres', 'nats']]);
  expect((await host.cli(['service', 'logs', 'session'])).stdout).toContain('"msg":"ready"');
  const token = statSync(join(host.home, 'owner.token'));
  expect([token.uid, token.mode & 0o777]).toEqual([user, 0o600]);
});

test('one loopback port is published, and each container can read only the secrets that it needs', async () => {
  const proxyPassword = await inside('budget', `sed -n 's/^proxy_url.*harness:\\(.*\\)@.*/\\1/p' /data/config.toml`);
  const holders = async (secret: string) => {
    const script = `grep -rlsF --exclude-dir=runtimes -e '${secret}' /data /volumes ${host.scratch}; env | grep -F '${secret}'; true`;
    const found = await Promise.all(SERVICES.map((service) => inside(service, script)));
    return SERVICES.filter((_service, index) => found[index]);
  };
  expect(await holders(CONFIG_KEY)).toEqual(['budget']);
  expect(await holders(host.ownerToken)).toEqual(['gateway']);
  expect(await holders(proxyPassword)).toEqual(['budget', 'harness-runner']);

  const names = (await compose(host, ['config', '--services'])).split('\n');
  const containers = await Promise.all(names.map(inspect));
  const mounting = (source: string) =>
    names.filter((_name, index) => containers[index].Mounts.some(({ Source }) => Source === source));
  expect([mounting(host.env.HARNESS_CODING_SOCKET), mounting(host.scratch)]).toEqual([
    ['harness-runner'],
    ['harness-runner'],
  ]);
  expect(containers.flatMap(({ HostConfig }) => Object.values(HostConfig.PortBindings ?? {}).flat())).toEqual([
    { HostIp: '127.0.0.1', HostPort: host.env.HARNESS_PORT },
  ]);
});

test('down and up keeps the session and its proposal, and the applied files belong to the user', async () => {
  const folder = usersRepository();
  const task = host.prompt(bash('mkdir new && { pwd; id -u; git log --format=%s; } > new/file'), { text: 'Done.' });
  const { session, proposal } = await runTask(host.api, { task, folder });
  const events = await timeline(host.api, session);

  await compose(host, ['down']);
  expect((await host.cli(['sessions'])).stderr).toContain('No host is running');
  await compose(host, ['up', '--wait']);

  expect(await atRest(host.api, session)).toMatchObject({ answer: 'Done.', proposal });
  expect((await timeline(host.api, session)).slice(0, events.length)).toEqual(events);
  await host.json('proposal', 'apply', session, '--digest', proposal.digest);
  expect(readFileSync(join(folder, 'new/file'), 'utf8')).toBe(`${folder}\n${user}\nStart\n`);
  expect(['new', 'new/file'].map((path) => statSync(join(folder, path)).uid)).toEqual([user, user]);

  const next = host.prompt({ text: 'Again.' });
  expect(await followUp(host.api, session, next)).toMatchObject({ status: 'idle', answer: 'Again.' });
  expect(host.requestsFor(next)[0].prompts).toEqual([task, next]);
});

test('killing the runner leaves no sandbox, even while no runner is back', async () => {
  const waiting = longCommand();
  const task = host.prompt(bash(waiting.command));
  const { session } = await host.api.start_session({ task, folder: usersRepository() });
  await eventually(() => waiting.isRunning());
  const { run } = await host.api.get_session({ session });
  expect(sandboxesOf(run)).not.toBe('');

  await compose(host, ['kill', 'harness-runner']);
  await eventually(() => sandboxesOf(run) === '');
  expect(waiting.isRunning()).toBe(false);

  await compose(host, ['up', '--wait']);
  expect(await atRest(host.api, session)).toMatchObject({ status: 'interrupted' });
});

test('a service that dies is started again', async () => {
  const { RestartCount } = await inspect('approval');
  await inside('approval', 'kill -9 $(cat /proc/1/task/1/children)').catch(() => {});
  await eventually(async () => (await inspect('approval')).RestartCount > RestartCount);
  await eventually(async () => (await fetch(`${host.url}/healthz`)).ok);
});

test('nothing starts a second host on the home, in either direction', async () => {
  const otherPort = { HARNESS_PORT: String(await freePort()) };
  expect((await host.cli(['service', 'start'], { env: otherPort })).stdout).toContain(
    `already running at ${host.url}, under Docker Compose`,
  );
  expect(existsSync(join(host.home, 'postgres'))).toBe(false);
  await expect(inside('harness-runner', 'harness service start')).rejects.toThrow("one of a host's containers");

  expect(await host.json('service', 'stop')).toEqual({ was_running: true });
  expect(await compose(host, ['ps', '--quiet'])).toBe('');

  // This host has no Compose, and runs its sandboxes on the engine that it is given.
  execFileSync('chown', [String(process.getuid()), host.home]);
  const local = { ...otherPort, HARNESS_CODING_SOCKET: undefined, HARNESS_ANTHROPIC_BASE_URL: host.model.url };
  const socket = ['--coding-socket', host.env.HARNESS_CODING_SOCKET];
  expect(await host.cli(['service', 'start', ...socket], { env: local })).toMatchObject({ code: 0 });
  try {
    await expect(compose(host, ['up', '--wait'])).rejects.toThrow('setup');
    expect(await compose(host, ['logs', 'setup'])).toContain(`A host already runs in ${host.home}`);
    expect(await compose(host, ['ps', '--quiet'])).toBe('');
    const task = host.prompt(bash('test -f /.dockerenv && touch in-docker'), { text: 'Done.' });
    expect(await host.json('run', task, '--folder', host.repository())).toMatchObject({
      proposal: { files: [{ path: 'in-docker' }] },
    });
  } finally {
    await host.json('service', 'stop');
  }

  expect(await host.json('service', 'start', '--compose')).toMatchObject({ url: host.url, already_running: false });
  expect((await host.api.list_sessions({ all: true })).sessions).toHaveLength(2);
});
