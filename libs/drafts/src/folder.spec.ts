import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { commit, contents, Fixture, write } from '../test/fixture.js';

test('an allowed folder gives its real path, and nothing is written', async () => {
  const { drafts, folder, workspace, settings } = new Fixture();
  fs.symlinkSync(folder, join(workspace, 'alias'));
  expect(await drafts.check(join(workspace, 'alias'))).toBe(folder);
  expect(fs.existsSync(settings.home)).toBe(false);
});

test('a folder that is missing or out of bounds is refused', async () => {
  const { drafts, folder, workspace, base, settings } = new Fixture();
  write(base, { 'workspace-2/a': '', 'workspace/project/file': '', 'workspace/host/a': '' });
  fs.symlinkSync(join(base, 'workspace-2'), join(workspace, 'out'));
  const codes = (paths) => Promise.all(paths.map((path) => drafts.check(path).catch((error) => error.code)));
  expect(await codes([join(folder, 'none'), join(folder, 'file')])).toEqual(['folder_missing', 'folder_missing']);

  settings.home = join(workspace, 'host');
  const outside = [
    'project',
    `${workspace}-2`,
    join(workspace, 'out'),
    `${workspace}/..`,
    settings.home,
    `${folder}\0`,
  ];
  expect(await codes(outside)).toEqual(outside.map(() => 'folder_not_allowed'));

  settings.workspace_roots = ['/'];
  const personal = [homedir(), dirname(homedir()), join(homedir(), '.no-such-folder/a'), join(settings.root, 'drafts')];
  expect(await codes(personal)).toEqual(personal.map(() => 'folder_not_allowed'));
});

test('limits count only what a draft would hold', async () => {
  const { drafts, folder, settings } = new Fixture();
  Object.assign(settings, { max_files: 3, max_bytes: 100 });
  write(folder, { '.gitignore': 'out\n', a: '', b: '', 'out/big': 'x'.repeat(500) });
  expect(await drafts.check(folder)).toBe(folder);
  write(folder, { a: 'x'.repeat(101) });
  await expect(drafts.check(folder)).rejects.toThrow('folder.max_megabytes');
  write(folder, { a: '', c: '' });
  await expect(drafts.create('one', folder)).rejects.toMatchObject({ code: 'folder_too_large' });
  expect(fs.readdirSync(join(settings.root, 'drafts'))).toEqual([]);
});

test("the host's own data stays out of a folder that holds it, in both directions", async () => {
  const fixture = new Fixture();
  const { folder, settings } = fixture;
  Object.assign(settings, { home: join(folder, 'host'), root: join(folder, 'coding') });
  write(folder, { a: '1', 'host/token': 'secret' });
  const draft = await fixture.start();
  expect(contents(draft.files)).toEqual({ a: '1' });
  write(draft.files, { 'host/config.toml': 'x' });
  expect(await draft.propose()).toMatchObject({ tree: draft.created.baseline, left_out: [{ path: 'host/' }] });
});

test('a subfolder drafts its whole repository', async () => {
  const fixture = new Fixture();
  commit(fixture.folder, { top: '1', 'app/a': '2' });
  const draft = await fixture.start('one', join(fixture.folder, 'app'));
  expect(draft.location).toMatchObject({ mount_at: fixture.folder, cwd: join(fixture.folder, 'app') });
  fs.rmSync(join(draft.files, 'app'), { recursive: true });
  await draft.apply();
  expect(contents(fixture.folder)).toEqual({ top: '1', 'app/': 'empty directory' });
});

test('a subfolder is drafted alone when its top is not allowed, under the ignore rules above it', async () => {
  const fixture = new Fixture();
  commit(fixture.base, { '.gitignore': '*.local\n', private: '1', 'workspace/project/a': '2' });
  write(fixture.folder, { 'db.local': 'secret' });
  const draft = await fixture.start();
  expect(draft.location).toMatchObject({ mount_at: fixture.folder, read_only: [] });
  expect(fs.readdirSync(draft.files)).toEqual(['a']);
});

test('a subfolder that its repository ignores is drafted alone', async () => {
  const fixture = new Fixture();
  commit(fixture.workspace, { '.gitignore': '*\n' });
  write(fixture.folder, { a: '1' });
  expect(contents((await fixture.start()).files)).toEqual({ a: '1' });
});
