import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSettings } from '@harness/platform';
import { createExecutor, proveExecutor } from '@harness/sandbox';
import { jest } from '@jest/globals';
import Dockerode from 'dockerode';
import { eventually } from '../support/eventually.js';
import { executorSuite, shell } from '../support/executor-suite.js';
import { composeConfig, docker, socket } from './engine.js';

describe('as an executor', () => executorSuite('docker', { HARNESS_CODING_SOCKET: socket }));

describe('docker', () => {
  let home: string;
  const settingsWith = (variables = {}) =>
    loadSettings({ HARNESS_HOME: home, HARNESS_CODING_SOCKET: socket, ...variables });
  const start = (variables = {}, id = 'a') =>
    createExecutor(settingsWith(variables)).start({ id, mounts: [], onConnection() {} });
  const containerOf = (id: string) => docker('ps', '--all', '--quiet', `--filter=label=harness-host.sandbox=${id}`);
  const failedProbes = async (settings = settingsWith()) =>
    (await proveExecutor(createExecutor(settings), settings)).probes.flatMap(({ name, passed }) =>
      passed ? [] : name,
    );

  beforeEach(() => void (home = mkdtempSync(join(tmpdir(), 'harness-docker-'))));
  afterEach(() => {
    jest.restoreAllMocks();
    rmSync(home, { recursive: true });
  });

  test('passes every probe', async () => {
    expect(await failedProbes()).toEqual([]);
  });

  test.each([
    [['read_only_root'], () => ({ ReadonlyRootfs: false })],
    [['loopback_only'], () => ({ NetworkMode: 'bridge' })],
    [['no_capabilities', 'no_new_privileges'], () => ({ CapDrop: [], SecurityOpt: [] })],
    [['host_files', 'sibling_drafts'], () => ({ Binds: [`${home}:${home}:ro`] })],
  ])('a container that is made unsafe fails %j', async (probes, loosened) => {
    // The home is closed to other users, which would hide what this test exposes.
    const { createContainer } = Dockerode.prototype as any;
    jest.spyOn(Dockerode.prototype, 'createContainer').mockImplementation(function (options) {
      const User = `${process.getuid()}:${process.getgid()}`;
      const exposed = probes.includes('host_files') && { User };
      const HostConfig = { ...options.HostConfig, ...loosened() };
      return createContainer.call(this, { ...options, ...exposed, HostConfig });
    });
    expect(await failedProbes()).toEqual(expect.arrayContaining(probes));
  });

  test('the default image has the tools that an agent expects', async () => {
    const sandbox = await start();
    const script = `git --version && rg --version && corepack --version && python3 -c 'import venv' &&
      echo 'int main() { return 7; }' > a.c && make a && ./a`;
    expect(await shell(sandbox, script, '/tmp').finally(() => sandbox.stop())).toMatchObject({ code: 7 });
  });

  test('an image with no Node of its own will do', async () => {
    const sandbox = await start({ HARNESS_SANDBOX_IMAGE: composeConfig().services.postgres.image });
    expect(await shell(sandbox, 'node --version', '/').finally(() => sandbox.stop())).toMatchObject({
      stdout: process.version,
    });
  });

  test('a container has a predictable name and the limits, and a process that passes its memory is ended', async () => {
    const limits = {
      HARNESS_LIMITS_MEMORY_MEGABYTES: '256',
      HARNESS_LIMITS_PROCESSES: '64',
      HARNESS_LIMITS_CPUS: '0.5',
    };
    const sandbox = await start(limits, 'limited');
    const [container] = JSON.parse(docker('inspect', containerOf('limited')));
    const greedy = await shell(sandbox, `node -e 'Buffer.alloc(1e9, 1)'`, '/').finally(() => sandbox.stop());
    expect(container).toMatchObject({
      Name: `/harness-${container.Config.Labels['harness-host.owner']}-limited`,
      HostConfig: { Memory: 2 ** 28, MemorySwap: 2 ** 28, PidsLimit: 64, NanoCpus: 5e8, LogConfig: { Type: 'none' } },
    });
    expect(greedy.code).toBeNull();
  });

  test('orphans are collected, and suspending the link ends the sandbox', async () => {
    const sandbox = await start({}, 'suspended');
    const orphan = (await shell(sandbox, 'sleep 0.1 >/dev/null 2>&1 & echo $!', '/')).stdout;
    await eventually(async () => (await shell(sandbox, `test -e /proc/${orphan}`, '/')).code === 1);
    await shell(sandbox, 'kill -STOP $PPID', '/').catch(() => {});
    await sandbox.ended;
    expect(containerOf('suspended')).toBe('');
  });

  test('ensureGone also removes a paused container', async () => {
    const sandbox = await start({}, 'paused');
    docker('pause', containerOf('paused'));
    await createExecutor(settingsWith()).ensureGone('paused');
    await sandbox.ended;
    expect(containerOf('paused')).toBe('');
  });

  test('names an engine that is not there, and an image that is not', async () => {
    const missing = join(home, 'no.sock');
    await expect(start({ HARNESS_CODING_SOCKET: missing })).rejects.toThrow(`engine at ${missing} cannot be used`);
    await expect(start({ HARNESS_SANDBOX_IMAGE: 'no-such-image' })).rejects.toThrow('no-such-image');
  });
});
