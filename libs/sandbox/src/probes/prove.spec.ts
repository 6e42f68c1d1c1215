import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { loadSettings } from '@harness/platform';
import { BubblewrapExecutor } from '../bubblewrap/bubblewrap-executor.js';
import type { Executor, Mount, Sandbox } from '../sandbox.js';
import { proveExecutor } from './prove.js';

const path = process.env.PATH;
const bwrap = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
let root, settings, started: Sandbox[];

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'harness-probes-'));
  settings = loadSettings({ HARNESS_HOME: join(root, 'home'), HARNESS_CODING_ROOT: join(root, 'coding') });
  writeFileSync(join(root, 'empty'), '');
  started = [];
});

afterEach(async () => {
  process.env.PATH = path;
  await Promise.all(started.map((sandbox) => sandbox.stop()));
  rmSync(root, { recursive: true });
});

/** The probes that fail for a real executor, once its mounts or its sandbox are altered. */
async function failing(remount = (mounts: Mount[]) => mounts, alter = (sandbox: Sandbox) => sandbox) {
  const real = new BubblewrapExecutor(settings);
  const executor: Executor = {
    name: 'altered',
    ensureGone: (id) => real.ensureGone(id),
    async start(spec) {
      started.push(await real.start({ ...spec, mounts: remount(spec.mounts) }));
      return alter(started.at(-1)!);
    },
  };
  const { probes, problem } = await proveExecutor(executor, settings);
  const failed = probes.filter(({ passed }) => !passed);
  for (const { name, cause } of failed) expect(problem).toContain(`${name} failed: ${cause}`);
  return failed.map(({ name }) => name);
}

const adding = (source: string, target = source) => failing((mounts) => [...mounts, { source, target }]);

/** Puts a bwrap on the PATH that runs the real one after this line of bash has changed its options. */
function editOptions(edit: string) {
  const script = `#!/bin/bash
    [ "$1" = --args ] || exec ${bwrap} "$@"
    mapfile -d '' -u "$2" options; shift 2
    ${edit}
    exec ${bwrap} "\${options[@]}" "$@"`;
  writeFileSync(join(root, 'bwrap'), script, { mode: 0o755 });
  process.env.PATH = `${root}:${path}`;
}

test('a sound sandbox passes, and nothing is left, not even by a killed round', async () => {
  mkdirSync(join(root, 'coding/probes/probe-old'), { recursive: true });
  utimesSync(join(root, 'coding/probes/probe-old'), 0, 0);
  expect(await failing()).toEqual([]);
  expect(['home/probes', 'coding/probes', 'coding/sandboxes'].flatMap((at) => readdirSync(join(root, at)))).toEqual([]);
});

test("a view of the host's home fails", async () => expect(await adding(settings.home)).toEqual(['host_files']));

test('a view of other drafts fails, wherever it is', async () => {
  expect(await adding(settings.coding_root)).toEqual(['sibling_drafts']);
  const wider = ([draft, ...rest]: Mount[]) => [{ source: dirname(draft.source), target: '/probe' }, draft, ...rest];
  expect(await failing(wider)).toEqual(['sibling_drafts']);
});

test("a file at the Docker socket's path fails", async () => {
  expect(await adding(join(root, 'empty'), '/run/docker.sock')).toEqual(['docker_socket']);
});

test('a writable runtime fails', async () => {
  expect(await failing((mounts) => mounts.map((mount) => ({ ...mount, writable: true })))).toEqual([
    'read_only_runtime',
  ]);
});

test('a writable root fails', async () => {
  editOptions('options=("${options[@]/--remount-ro/--dir}")');
  expect(await failing()).toEqual(['read_only_root']);
});

test("the host's network fails", async () => {
  editOptions('options+=(--share-net)');
  const wider = Object.keys(networkInterfaces()).some((name) => name !== 'lo');
  expect(await failing()).toEqual([...(wider ? ['loopback_only'] : []), 'host_listener']);
});

test('a capability fails', async () => {
  editOptions('options+=(--cap-add CAP_CHOWN)');
  expect(await failing()).toEqual(['no_capabilities']);
});

test('a process that can gain privileges fails', async () => {
  // Bubblewrap always forbids that, so the inspection is given a status that allows it.
  const status = readFileSync('/proc/self/status', 'utf8').replace(/^Cap.*\n/gm, '');
  writeFileSync(join(root, 'status'), status.replace(/NoNewPrivs:\t1/, 'NoNewPrivs:\t0'));
  const redirect = (sandbox: Sandbox): Sandbox => ({
    ...sandbox,
    spawn: (command) =>
      sandbox.spawn({ ...command, argv: command.argv.map((arg) => arg.replace('/proc/self/status', '/status')) }),
  });
  const mount = { source: join(root, 'status'), target: '/status' };
  expect(await failing((mounts) => [...mounts, mount], redirect)).toEqual(['no_new_privileges']);
});

test('a bash that does not run fails', async () => {
  expect(await adding(join(root, 'empty'), '/usr/bin/bash')).toEqual(['bash_runs']);
});

test('a stop that ends nothing fails', async () => {
  expect(await failing(undefined, (sandbox) => ({ ...sandbox, stop: async () => {} }))).toEqual(['stop_ends_all']);
});

test('a sandbox that does not start fails', async () => {
  process.env.PATH = root;
  expect(await failing()).toEqual(['sandbox_starts']);
});
