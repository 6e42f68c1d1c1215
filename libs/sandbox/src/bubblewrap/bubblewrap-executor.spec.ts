import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { executorSuite, shell } from '../../../../test/support/executor-suite.js';
import type { Mount } from '../sandbox.js';
import { BubblewrapExecutor } from './bubblewrap-executor.js';
import { identify } from './process-identity.js';

describe('as an executor', () => executorSuite('bubblewrap'));

describe('bubblewrap', () => {
  const path = process.env.PATH;
  let home: string;
  const executor = (workspace_roots: string[] = []) =>
    new BubblewrapExecutor({
      home,
      coding_root: home,
      workspace_roots,
      limits: { memory_megabytes: 256, processes: 64, cpus: 1 },
    });
  const start = (roots?: string[], mounts: Mount[] = []) =>
    executor(roots).start({ id: 'a', mounts, onConnection() {} });

  beforeEach(() => void (home = mkdtempSync(join(tmpdir(), 'harness-bwrap-'))));
  afterEach(() => {
    process.env.PATH = path;
    rmSync(home, { recursive: true });
  });

  test('hides a workspace root that lies in a system directory, and mounts a draft there', async () => {
    expect(readdirSync('/usr/share').length).toBeGreaterThan(1);
    const sandbox = await start(
      ['/usr/share/doc', '/usr/share/misc', '/'],
      [{ source: home, target: '/usr/share/doc/app', writable: true }],
    );
    const result = await shell(sandbox, 'touch made; ls ..; touch ../other', '/usr/share/doc/app');
    await sandbox.stop();
    expect(result).toMatchObject({ stdout: 'app', stderr: expect.stringContaining('Read-only') });
    expect(readdirSync(home)).toEqual(['made', 'sandboxes']);
    expect(readdirSync(join(home, 'sandboxes'))).toEqual([]);
  });

  test("devices work, and the host's are not the sandbox's to change", async () => {
    const sandbox = await start();
    const result = await shell(
      sandbox,
      `echo x > /dev/null && { [ ! -O /dev/null ] || grep -q ' /dev/null ro,' /proc/self/mountinfo; }`,
      '/',
    );
    await sandbox.stop();
    expect(result.code).toBe(0);
  });

  test('a record never ends another process that has its pid', async () => {
    const bystander = spawn('sleep', ['60']);
    const identity = identify(bystander.pid!)!;
    const ensureGone = (record: string) => {
      mkdirSync(join(home, 'sandboxes'), { recursive: true });
      writeFileSync(join(home, 'sandboxes/a.json'), record);
      return executor().ensureGone('a');
    };
    await ensureGone(JSON.stringify({ ...identity, start_ticks: '1' }));
    await ensureGone(JSON.stringify({ ...identity, boot_id: 'an earlier boot' }));
    await ensureGone('');
    await expect(ensureGone(JSON.stringify({ ...identity, pid_namespace: 'pid:[1]' }))).rejects.toMatchObject({
      code: 'sandbox_failed',
    });
    expect(identify(bystander.pid!)).toEqual(identity);
    bystander.kill();
  });

  test('says how to get bubblewrap, and how to allow its namespaces', async () => {
    process.env.PATH = home;
    await expect(start()).rejects.toMatchObject({
      code: 'missing_program',
      message: expect.stringContaining('npm run setup'),
    });
    writeFileSync(join(home, 'bwrap'), '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1', {
      mode: 0o755,
    });
    await expect(start()).rejects.toMatchObject({ code: 'sandbox_failed', message: expect.stringContaining('sysctl') });
  });
});
