import {
  chmodSync,
  cpSync,
  linkSync,
  symlinkSync,
  writeFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { packagePath } from '@harness/platform';
import { jest } from '@jest/globals';
import { eventually } from '../../../test/support/eventually.js';

// The agents' tests install from the real registry. These need an npm that fails on cue.
const processes = await import('node:child_process');
let npm: string;
jest.unstable_mockModule('node:child_process', () => ({
  execFile: (program, args, options, done) =>
    program === 'npm'
      ? processes.execFile('sh', ['-c', npm], options, done)
      : processes.execFile(program, args, options, done),
}));
const { findRuntime, prepareRuntime, Registry, VerifiedBundles } = await import('./index.js');

const runtime = findRuntime('claude-acp');
const install = `mkdir -p node_modules/${runtime.native_packages[0]} ${dirname(runtime.entry!)}; echo a > ${runtime.entry}; touch -d @0 ${runtime.entry}`;
let root: string;
const folders = () => readdirSync(root).filter((name) => !name.endsWith('.measured'));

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
  expect(folders()).toEqual([basename(results[0].directory)]);
});

test('a directory that appears meanwhile is not written over', async () => {
  npm = install;
  const { directory } = await prepareRuntime(runtime, { root });
  rmSync(directory, { recursive: true });
  npm = `${install}; mkdir -p '${directory}/theirs'`;
  await expect(prepareRuntime(runtime, { root })).rejects.toThrow('cannot be verified');
  expect([folders(), readdirSync(directory)]).toEqual([[basename(directory)], ['theirs']]);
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
  expect(folders()).toEqual(['.staging-live', basename(directory)]);
});

test('a lock with no integrity hash, or for another version, installs nothing', async () => {
  const lockOf = (entry) =>
    `echo '${JSON.stringify({ packages: { [`node_modules/${runtime.package}`]: entry } })}' > package-lock.json`;
  const unlocked = { ...runtime, lock: undefined };
  npm = lockOf({ version: runtime.version });
  await expect(prepareRuntime(unlocked, { root })).rejects.toThrow('no integrity hash');
  npm = lockOf({ version: '0.0.1', integrity: 'sha512-a' });
  await expect(prepareRuntime(unlocked, { root })).rejects.toThrow('does not pin');
  expect(readdirSync(root)).toEqual([]);
});

test.each<[string, (file: string) => void]>([
  ['content, at the same size and mtime', (file) => (writeFileSync(file, 'b\n'), utimesSync(file, 0, 0))],
  ['a mode', (file) => chmodSync(file, 0o755)],
  ['a new file', (file) => writeFileSync(`${file}.new`, '')],
  ['a removed file', (file) => rmSync(file)],
  ['a link in place of a file', (file) => (rmSync(file), symlinkSync('/dev/null', file))],
])('a change of %s is noticed, and not repaired in place', async (_name, change) => {
  npm = install;
  const bundles = new VerifiedBundles(root);
  const directory = await bundles.open(runtime, () => {});
  await bundles.check(runtime);
  change(join(directory, runtime.entry!));
  await eventually(() =>
    bundles.check(runtime).then(
      () => false,
      () => true,
    ),
  );
  await expect(prepareRuntime(runtime, { root })).rejects.toThrow('has changed on disk');
});

test('a change that the kernel does not report is noticed before a sandbox starts', async () => {
  npm = install;
  const bundles = new VerifiedBundles(root);
  linkSync(join(await bundles.open(runtime, () => {}), runtime.entry!), join(root, 'elsewhere'));
  await bundles.check(runtime);
  writeFileSync(join(root, 'elsewhere'), 'b\n');
  await expect(bundles.open(runtime, () => {})).rejects.toThrow('has changed on disk');
  await expect(bundles.check(runtime)).rejects.toThrow('has changed on disk');
});

test('a copy has the same digest, and an entry that freezes another is refused', async () => {
  npm = install;
  const { directory, digest } = await prepareRuntime(runtime, { root });
  const copy = join(root, 'copy');
  cpSync(directory, join(copy, basename(directory)), { recursive: true });
  expect(await prepareRuntime({ ...runtime, digest }, { root: copy })).toMatchObject({ digest, installed: false });
  await expect(prepareRuntime({ ...runtime, digest: 'sha256:0' }, { root })).rejects.toThrow('the registry freezes');
});
