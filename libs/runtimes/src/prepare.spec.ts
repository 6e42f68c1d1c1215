import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { packagePath } from '@harness/platform';
import { jest } from '@jest/globals';

// The agents' tests install from the real registry. These need an npm that fails on cue.
const processes = await import('node:child_process');
let npm: string;
jest.unstable_mockModule('node:child_process', () => ({
  execFile: (program, args, options, done) =>
    program === 'npm'
      ? processes.execFile('sh', ['-c', npm], options, done)
      : processes.execFile(program, args, options, done),
}));
const { findRuntime, prepareRuntime, Registry } = await import('./index.js');

const runtime = findRuntime('claude-acp');
const install = `mkdir -p node_modules/${runtime.native_packages[0]}`;
let root: string;

beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'harness-runtimes-'))));
afterEach(() => rmSync(root, { recursive: true }));

test('an unknown agent is refused with the known ones', () => {
  expect(() => findRuntime('nobody')).toThrow(/"nobody".*claude-acp/);
});

test.each(Registry.load().runtimes)(
  'the lock of $id pins its version, has every digest, and names no registry',
  (known) => {
    const { packages } = JSON.parse(
      readFileSync(packagePath('deploy/runtimes', known.lock!, 'package-lock.json'), 'utf8'),
    );
    expect(packages[`node_modules/${known.package}`].version).toBe(known.version);
    expect(
      Object.keys(packages).filter((name) => name && (packages[name].resolved || !packages[name].integrity)),
    ).toEqual([]);
  },
);

test('callers at once share one install', async () => {
  npm = install;
  const results = await Promise.all([1, 2, 3].map(() => prepareRuntime(runtime, { root })));
  expect(results.map(({ installed }) => installed).sort((a, b) => +a - +b)).toEqual([false, false, true]);
  expect(readdirSync(root)).toEqual([basename(results[0].directory)]);
});

test("another process's finished install is kept", async () => {
  npm = install;
  const { directory } = await prepareRuntime(runtime, { root });
  rmSync(directory, { recursive: true });
  npm = `${install}; mkdir -p '${directory}/theirs'`;
  await prepareRuntime(runtime, { root });
  expect([readdirSync(root), readdirSync(directory)]).toEqual([[basename(directory)], ['theirs']]);
});

test.each([
  ['fails', 'echo no route to the registry >&2; exit 1', 'no route to the registry'],
  ['is killed', `${install}; kill -9 $$`, 'harness prepare claude-acp'],
  ["skips the agent's program", 'true', runtime.native_packages[0]],
])('an npm that %s leaves nothing', async (_name, script, words) => {
  npm = script;
  await expect(prepareRuntime(runtime, { root })).rejects.toMatchObject({
    code: 'runtime_unavailable',
    message: expect.stringContaining(words),
  });
  expect(readdirSync(root)).toEqual([]);
});

test('what a killed install left is removed once it is old', async () => {
  for (const name of ['.staging-old', '.staging-live']) mkdirSync(join(root, name));
  utimesSync(join(root, '.staging-old'), 0, 0);
  npm = install;
  const { directory } = await prepareRuntime(runtime, { root });
  expect(readdirSync(root)).toEqual(['.staging-live', basename(directory)]);
});
