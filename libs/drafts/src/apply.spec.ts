import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { commit, contents, Fixture, git, TEN_LINES, write } from '../test/fixture.js';

const isRoot = process.getuid() === 0;

test('bytes, modes, links, odd names and swaps arrive exactly, by apply and by patch, and revert', async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, {
    'logo.png': randomBytes(2000),
    latin: Buffer.from('caf\xe9\n', 'latin1'),
    crlf: 'a\r\nb\r\n',
    run: 'x',
    'old/name': TEN_LINES,
    file: '1',
    'directory/deep/a': '1',
    relinked: '1',
  });
  const original = contents(folder);
  const twin = join(fixture.base, 'twin');
  fs.cpSync(folder, twin, { recursive: true });
  const draft = await fixture.start();
  const at = (path) => join(draft.files, path);
  fs.renameSync(at('old/name'), at('renamed'));
  for (const path of ['old', 'file', 'directory', 'relinked']) fs.rmSync(at(path), { recursive: true });
  fs.chmodSync(at('run'), 0o755);
  fs.symlinkSync('../nowhere', at('relinked'));
  const odd = ['a b', 'new\nline', '-rf', '*[a]?', 'quote"\\', 'tab\t', '字/🙂', ':(top)', '...'];
  write(draft.files, {
    ...Object.fromEntries(odd.map((name) => [name, name])),
    'logo.png': randomBytes(1_200_000),
    latin: Buffer.from('th\xe9\n', 'latin1'),
    crlf: 'a\r\nc\r\n',
    empty: '',
    'file/a': '2',
    directory: '2',
  });
  if (process.platform === 'linux') fs.writeFileSync(Buffer.concat([Buffer.from(at('caf')), Buffer.of(0xe9)]), '1');

  const { patch, files } = await draft.propose();
  expect(files.map(({ path }) => path)).toEqual(expect.arrayContaining(odd));
  expect(patch.toString()).toContain('rename from old/name\nrename to renamed\n');
  execFileSync('git', ['apply'], { cwd: twin, input: patch, stdio: 'pipe', env: { PATH: process.env.PATH } });
  expect(contents(twin)).toEqual(contents(draft.files));
  const revert = await draft.apply();
  expect(contents(folder)).toEqual(contents(draft.files));
  await revert();
  expect(contents(folder)).toEqual(original);
});

test("the user's staged, unstaged, untracked and later work is all kept", async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, { shared: TEN_LINES, staged: '1', edited: '1' });
  write(folder, { staged: '2' });
  git(folder, 'add staged');
  write(folder, { edited: '2', untracked: '1' });
  const draft = await fixture.start();
  write(draft.files, { shared: TEN_LINES.replace('a', 'agent'), both: 'same' });
  write(folder, { shared: TEN_LINES.replace('j', 'user'), both: 'same' });
  const [before, gitBefore] = [contents(folder), contents(join(folder, '.git'))];

  const revert = await draft.apply();
  expect(contents(folder)).toEqual({ ...before, shared: before.shared.replace('a', 'agent') });
  expect(contents(join(folder, '.git'))).toEqual(gitBefore);
  await revert();
  expect(contents(folder).shared).toBe(before.shared);
});

test('overlapping changes are refused by path, with nothing written', async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  write(folder, { text: '1\n', binary: `\0${TEN_LINES}`, deleted: '1', gone: '1', fine: '1', 'swap/a': '1' });
  const draft = await fixture.start();
  for (const path of ['deleted', 'swap']) fs.rmSync(join(draft.files, path), { recursive: true });
  write(draft.files, {
    text: '2\n',
    binary: `\0\0${TEN_LINES}`,
    gone: '2',
    fine: '2',
    '.env': '2',
    swap: '2',
    'new/a': '',
  });
  write(folder, { text: '3\n', binary: `\0${TEN_LINES}!`, deleted: '3', '.env': '3', 'swap/mine': '3', new: '3' });
  fs.rmSync(join(folder, 'gone'));
  const before = contents(folder);

  await expect(draft.apply('x')).rejects.toMatchObject({
    code: 'conflict',
    details: { paths: ['.env', 'binary', 'deleted', 'gone', 'new/a', 'swap', 'text'] },
  });
  expect(contents(folder)).toEqual(before);
  expect(await fixture.drafts.recover('x')).toBe('undone');
});

test('nothing is written or deleted through a link, or into .git', async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  const outside = join(fixture.base, 'outside');
  write(outside, { a: '1', b: '1' });
  write(folder, { 'out/a': '1', 'out/b': '1' });
  const draft = await fixture.start();
  write(draft.files, { 'out/a': '2', 'out/c': '2', '.GIT/config': '', 'sub/.git': '', '.g\u200cit/config': '' });
  fs.rmSync(join(draft.files, 'out/b'));
  fs.rmSync(join(folder, 'out'), { recursive: true });
  fs.symlinkSync(outside, join(folder, 'out'));

  expect((await draft.propose()).files.map(({ path }) => path)).toEqual(['out/a', 'out/b', 'out/c']);
  await expect(draft.apply()).rejects.toMatchObject({ details: { paths: ['out/a', 'out/b', 'out/c'] } });
  expect(contents(outside)).toEqual({ a: '1', b: '1' });
});

test('a link that the agent replaced with a directory is replaced, not followed', async () => {
  const fixture = new Fixture();
  const outside = join(fixture.base, 'outside');
  write(outside, { a: 'CANARY' });
  fs.symlinkSync(outside, join(fixture.folder, 'out'));
  const draft = await fixture.start();
  fs.rmSync(join(draft.files, 'out'));
  write(draft.files, { 'out/a': '2' });
  const revert = await draft.apply();
  expect(contents(fixture.folder)).toEqual({ 'out/a': '2' });
  await revert();
  expect(contents(fixture.folder)).toEqual({ out: `-> ${outside}` });
  expect(contents(outside)).toEqual({ a: 'CANARY' });
});

test('a folder that is no longer allowed, or has become a link, is not written to', async () => {
  const fixture = new Fixture();
  const draft = await fixture.start();
  write(draft.files, { a: '1' });
  fixture.settings.workspace_roots = [join(fixture.base, 'elsewhere')];
  await expect(draft.apply()).rejects.toMatchObject({ code: 'folder_not_allowed' });
  fixture.settings.workspace_roots = [fixture.workspace];
  fs.renameSync(fixture.folder, `${fixture.folder}-2`);
  await expect(draft.apply()).rejects.toMatchObject({ code: 'folder_missing' });
  fs.symlinkSync(`${fixture.folder}-2`, fixture.folder);
  await expect(draft.apply()).rejects.toMatchObject({ code: 'folder_not_allowed' });
});

test("permissions are kept, and new files belong to the folder's owner", async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, { private: '1', script: '1', deleted: '1' });
  for (const name of ['private', 'deleted']) fs.chmodSync(join(folder, name), 0o600);
  fs.chmodSync(join(folder, 'script'), 0o660);
  if (isRoot) execFileSync('chown', ['-R', '4321:4321', folder]);
  const draft = await fixture.start();
  expect(draft.git('log --format=%s')).toBe('first\n');
  write(draft.files, { private: '2', 'new/file': '1' });
  fs.chmodSync(join(draft.files, 'script'), 0o4777);
  fs.rmSync(join(draft.files, 'deleted'));

  const revert = await draft.apply();
  const stat = (name) => fs.statSync(join(folder, name));
  expect(['private', 'script'].map((name) => stat(name).mode & 0o7777)).toEqual([0o600, 0o770]);
  for (const name of ['private', 'new', 'new/file']) expect(stat(name).uid).toBe(stat('.').uid);
  await revert();
  expect(['deleted', 'script'].map((name) => stat(name).mode & 0o7777)).toEqual([0o600, 0o660]);
});

(isRoot ? test.skip : test)('what cannot be read is not taken as deleted, nor half applied', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { a: '1', b: '1', 'locked/c': '1' });
  const draft = await fixture.start();
  const chmod = (mode) => ['b', 'locked'].forEach((name) => fs.chmodSync(join(draft.files, name), mode));
  chmod(0);
  const proposal = await draft.propose().finally(() => chmod(0o755));
  expect(proposal).toMatchObject({ tree: draft.created.baseline, left_out: [{ path: 'b' }, { path: 'locked/' }] });

  write(draft.files, { a: '2', 'locked/c': '2' });
  fs.chmodSync(join(fixture.folder, 'locked'), 0o555);
  const applying = draft.apply().finally(() => fs.chmodSync(join(fixture.folder, 'locked'), 0o755));
  await expect(applying).rejects.toMatchObject({ code: 'folder_unreadable' });
  expect(contents(fixture.folder)).toEqual({ a: '1', b: '1', 'locked/c': '1' });
});

test('two applies to one folder at once both land', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { a: TEN_LINES });
  const [one, two] = [await fixture.start('one'), await fixture.start('two')];
  write(one.files, { a: TEN_LINES.replace('a', '1') });
  write(two.files, { a: TEN_LINES.replace('j', '2') });
  await Promise.all([one.apply(), two.apply()]);
  expect(contents(fixture.folder)).toEqual({ a: TEN_LINES.replace('a', '1').replace('j', '2') });
});

test('an operation is applied once, and is remembered until it is forgotten', async () => {
  const fixture = new Fixture();
  const { drafts, folder } = fixture;
  const draft = await fixture.start();
  write(draft.files, { a: '1' });
  expect(await drafts.recover('x')).toBe('undone');
  await draft.apply('x');
  fs.rmSync(join(folder, 'a'));
  await draft.apply('x');
  expect(await drafts.recover('x')).toBe('applied');
  expect(contents(folder)).toEqual({});
  await drafts.forget('x');
  expect(fs.readdirSync(join(fixture.settings.root, 'journal'))).toEqual([]);
});
