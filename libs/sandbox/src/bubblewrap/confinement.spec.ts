import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { shell } from '../../../../test/support/executor-suite.js';
import type { Sandbox } from '../sandbox.js';
import { BubblewrapExecutor } from './bubblewrap-executor.js';
import { findParents, ownCgroups, systemdCgroups } from './cgroups.js';
import { seccompProgram } from './seccomp.js';

const limits = { memory_megabytes: 256, processes: 64, cpus: 0.5 };
const { EPERM, ENOSYS } = constants.errno;
const path = process.env.PATH;
let home: string, executor: BubblewrapExecutor, sandbox: Sandbox | undefined;

async function run(script: string) {
  sandbox ??= await executor.start({ id: 'a', mounts: [], onConnection() {} });
  return shell(sandbox, script, '/tmp');
}

function put(files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content, { mode: 0o755 });
  }
}

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'harness-limits-'));
  executor = new BubblewrapExecutor({ home, coding_root: home, workspace_roots: [], limits });
  sandbox = undefined;
});

afterEach(async () => {
  process.env.PATH = path;
  await sandbox?.stop();
  rmSync(home, { recursive: true });
});

describe('the seccomp filter', () => {
  /** Runs the program as the kernel would, which is the only way to try another architecture's. */
  function verdict(arch: string, audit: number, call: number, ...args: number[]) {
    const program = seccompProgram(arch);
    const data = [call, audit, 0, 0, args[0] ?? 0, 0, args[1] ?? 0];
    for (let at = 0, value = 0; ; at += 8) {
      const [code, operand] = [program.readUInt16LE(at), program.readUInt32LE(at + 4)];
      if (code === 0x06) return { 0x7fff: 'allow', 0x8000: 'kill' }[operand >>> 16] ?? operand & 0xffff;
      if (code === 0x20) value = data[operand / 4];
      else
        at +=
          8 * program[at + ({ 0x15: value === operand, 0x25: value > operand, 0x45: value & operand }[code] ? 2 : 3)];
    }
  }

  test.each([
    ['x64', 0xc000003e, 0x40000003, { read: 0, keyctl: 250, mount: 165, clone: 56, ioctl: 16, socket: 41 }],
    ['arm64', 0xc00000b7, 0x40000028, { read: 63, keyctl: 219, mount: 40, clone: 220, ioctl: 29, socket: 198 }],
  ])('for %s judges calls by number, argument and ABI', (arch, audit, foreign, calls) => {
    const of = (call: number, ...args: number[]) => verdict(arch, audit, call, ...args);
    const { read, keyctl, mount, clone, ioctl, socket } = calls;
    expect([of(read), of(clone, 0x3d0f00), of(ioctl, 0, 0x5401), of(socket, 2)]).toEqual(Array(4).fill('allow'));
    expect([of(keyctl), of(mount), of(clone, 0x10000000), of(ioctl, 0, 0x5412), of(socket, 40)]).toEqual(
      Array(5).fill(EPERM),
    );
    expect([of(435), of(0x40000000 + read), verdict(arch, foreign, read)]).toEqual([ENOSYS, ENOSYS, 'kill']);
  });

  test('covers every process, refuses a user namespace, and leaves git and Node working', async () => {
    expect((await run(`grep -h '^Seccomp:' /proc/[0-9]*/status | cut -f2 | sort -u`)).stdout).toBe('2');
    expect((await run('unshare --user true')).stderr).toContain('Operation not permitted');
    const work = `git init -q . && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m x && node -e "
      new (require('worker_threads').Worker)('require(\\"fs\\").promises.readdir(\\".git\\")', { eval: true })"`;
    expect((await run(work)).code).toBe(0);
  });

  (existsSync('/usr/bin/gcc') ? test : test.skip)("refuses calls by the system's own numbers for them", async () => {
    // Each is given arguments that would only earn another error.
    const calls = ['keyctl, -1', 'bpf, -1', 'perf_event_open, 0', 'userfaultfd, -1', 'io_uring_setup, 0', 'mount, 1'];
    calls.push('setns, -1', 'ioctl, -1, TIOCSTI', 'socket, AF_VSOCK, -1', 'open_by_handle_at, -1', 'pidfd_getfd, -1');
    const includes = ['errno', 'stdio', 'unistd', 'sys/ioctl', 'sys/socket', 'sys/syscall'].map(
      (name) => `-include ${name}.h`,
    );
    const main = calls.map((call) => `errno = 0; syscall(SYS_${call}, 0, 0, 0); printf("%d ", errno);`).join('');
    const { stdout } = await run(`echo 'int main() { ${main} }' | gcc ${includes.join(' ')} -xc - && ./a.out`);
    expect(stdout).toBe(calls.map(() => EPERM).join(' '));
  });
});

test('the folders that live in memory are bounded', async () => {
  const sizes = await run('df -BM --output=size /tmp /var/tmp /dev/shm ~ | tail -n +2 | xargs; touch /dev/file');
  expect(sizes).toMatchObject({ stdout: '128M 32M 32M 32M', stderr: expect.stringContaining('Read-only') });
  expect((await run('head -c 40M /dev/zero > /var/tmp/big')).stderr).toContain('No space left');
});

(findParents().length === 3 ? describe : describe.skip)('where the host can make cgroups', () => {
  const made = (): string[] => JSON.parse(readFileSync(join(home, 'sandboxes/a.json'), 'utf8')).cgroups;

  test('a process that passes the memory limit is killed alone', async () => {
    expect((await run(`node -e 'Buffer.alloc(400 * 2 ** 20, 1)'; echo $?`)).stdout).toBe('137');
    expect((await run(`node -e 'Buffer.alloc(50 * 2 ** 20, 1)'; echo $?`)).stdout).toBe('0');
    expect(await executor.warnings()).toEqual([]);
  });

  test('no more processes start than the limit', async () => {
    const { stdout } = await run(`node -e "
      const all = Array.from({ length: 100 }, () => child_process.spawn('sleep', ['20'], { stdio: 'ignore' }).on('error', () => {}));
      console.log(all.filter(({ pid }) => pid).length); process.exit()"`);
    expect(Number(stdout)).toBeGreaterThan(10);
    expect(Number(stdout)).toBeLessThan(limits.processes);
  });

  test('a busy loop is throttled, and the cgroups go with the sandbox', async () => {
    const throttled = () =>
      made().some(
        (folder) =>
          existsSync(`${folder}/cpu.stat`) && /nr_throttled [1-9]/.test(readFileSync(`${folder}/cpu.stat`, 'utf8')),
      );
    for (let tries = 0; tries === 0 || (tries < 30 && !throttled()); tries++) {
      await run(`for n in 1 2 3 4; do timeout 0.3 sh -c 'while :; do :; done' & done; wait`);
    }
    expect(throttled()).toBe(true);
    const folders = made();
    await sandbox!.stop();
    expect(folders.filter((folder) => existsSync(folder))).toEqual([]);
  });
});

describe('with stand-ins for a version 2 system', () => {
  test('only the controllers that its own cgroup hands down are used', async () => {
    put({
      'proc/cgroup': '0::/outer/host\n',
      'proc/mountinfo': `30 24 0:26 /outer ${home}/sys rw shared:4 - cgroup2 cgroup2 rw\n`,
      'sys/host/cgroup.subtree_control': 'cpu memory\n',
    });
    const cgroups = ownCgroups(findParents(join(home, 'proc')), limits);
    const folder = join(home, 'sys/host/a');
    expect((await cgroups.enter('a')).slice(-2)).toEqual([join(folder, 'cgroup.procs'), '--']);
    expect(readdirSync(folder).map((name) => `${name} ${readFileSync(join(folder, name), 'utf8')}`)).toEqual([
      'cpu.max 50000 100000',
      'memory.max 268435456',
    ]);
  });

  test("systemd's scope counts for what it really has, and for nothing when it fails", async () => {
    process.env.PATH = `${home}:${path}`;
    put({ 'systemd-run': '#!/bin/sh\ncase "$*" in *OOMPolicy*) exit 1;; esac; echo memory pids' });
    const cgroups = await systemdCgroups(limits);
    expect(cgroups?.controllers).toEqual(['memory', 'pids']);
    expect((await cgroups!.enter('a')).join(' ')).toMatch(/--scope .*MemoryMax=256M .*TasksMax=64 .*CPUQuota=50% --/);
    put({ 'systemd-run': '#!/bin/sh\nexit 1' });
    expect(await systemdCgroups(limits)).toBeUndefined();
  });
});
