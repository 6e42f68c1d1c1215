import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { AS_USER, commit, contents, Fixture, git, write } from '../test/fixture.js';

const objectsIn = (draft) => draft.git('cat-file --batch-all-objects --batch');

test("a draft has the user's commits and uncommitted work, and git works in it", async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, { staged: '1', edited: '1', gone: '1', '.gitignore': 'dist\n' });
  git(folder, `${AS_USER} tag -a v1 -m v1`);
  git(folder, 'remote add origin https://user:token@example.com/a.git');
  write(folder, { staged: '2' });
  git(folder, 'add staged');
  write(folder, { staged: '3', edited: '22', untracked: '1', 'dist/a': '1', 'dist/b': '1' });
  fs.rmSync(join(folder, 'gone'));
  const before = contents(join(folder, '.git'));

  const draft = await fixture.start();
  expect(contents(join(folder, '.git'))).toEqual(before);
  expect(draft.created.left_out).toEqual([{ path: 'dist/', reason: 'It is ignored.' }]);
  expect(draft.git('status -sb')).toBe(git(folder, 'status -sb'));
  expect(draft.git('show :staged')).toBe('2');
  expect(draft.git('config --list')).not.toContain('token');
  draft.git('commit -qam second');
  expect(draft.git('log --format=%s/%an%d')).toBe('second/Harness agent (HEAD -> main)\nfirst/User (tag: v1)\n');
  draft.git('fsck --no-dangling');
  expect((await draft.propose()).tree).toBe(draft.created.baseline);
});

test('credentials enter a draft only as they were committed', async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, { '.npmrc': 'public', 'test.pem': 'fixture' });
  write(folder, { stashed: 'SECRET-1' });
  git(folder, `${AS_USER} stash -u`);
  write(folder, { '.npmrc': 'SECRET-2', '.env': 'SECRET-3', '.env.example': 'x' });
  git(folder, 'add -A');
  write(folder, { '.aws/config': 'SECRET-4' });

  const draft = await fixture.start();
  expect(contents(draft.files)).toEqual({
    '.npmrc': 'public',
    'test.pem': 'fixture',
    '.env.example': 'x',
    '.aws/': 'empty directory',
  });
  expect(draft.created.left_out).toMatchObject([{ path: '.env' }, { path: '.aws/config' }, { path: '.npmrc' }]);
  expect(draft.git('status -s')).toBe('A  .env.example\n');
  expect(objectsIn(draft)).not.toContain('SECRET');
  expect((await draft.propose()).tree).toBe(draft.created.baseline);
});

test('a later draft follows the folder, an earlier one does not, and neither sees what was amended away', async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, { a: '1', b: '1' });
  const first = await fixture.start('first');
  commit(folder, { oops: 'SECRET' }, 'second');
  await fixture.start('second');
  git(folder, 'reset -q --hard HEAD~');
  commit(folder, { a: '2' }, 'third');
  const third = await fixture.start('third');

  expect(contents(third.files)).toEqual({ a: '2', b: '1' });
  expect(third.git('log --format=%s')).toBe('third\nfirst\n');
  expect(third.created.baseline).toBe(git(folder, 'rev-parse HEAD^{tree}').trim());
  expect(objectsIn(third) + objectsIn(first)).not.toContain('SECRET');
  expect(contents(first.files)).toEqual({ a: '1', b: '1' });
});

test.each<[string, (source: string, folder: string) => unknown]>([
  ['a linked worktree', (source, folder) => git(source, `worktree add -q -b side ${folder}`)],
  ['a detached HEAD', (source, folder) => git(source, `worktree add -q --detach ${folder} HEAD~`)],
  ['a shallow clone', (source, folder) => git(source, `clone -q --depth 1 file://${source} ${folder}`)],
  ['a clone with borrowed objects', (source, folder) => git(source, `clone -q --shared . ${folder}`)],
  [
    'a partial clone',
    (source, folder) => {
      git(source, 'config uploadpack.allowFilter true');
      git(source, `clone -q --filter=blob:none file://${source} ${folder}`);
    },
  ],
  [
    'a sparse checkout',
    (source, folder) => {
      git(source, `clone -q . ${folder}`);
      git(folder, 'sparse-checkout set --sparse-index none');
    },
  ],
  [
    'a merge with a conflict',
    (source, folder) => {
      git(source, `worktree add -q -b side ${folder} HEAD~`);
      write(folder, { a: 'other' });
      git(folder, `${AS_USER} commit -qam side`);
      expect(() => git(folder, `${AS_USER} merge main`)).toThrow();
    },
  ],
  [
    'a SHA-256 repository with a split index',
    (_, folder) => {
      git(folder, 'init -q --object-format=sha256');
      commit(folder, { a: '1' });
      git(folder, 'update-index --split-index');
    },
  ],
  [
    'a repository with no commits',
    (_, folder) => {
      write(folder, { a: '1', b: '1' });
      git(folder, 'init -q');
      git(folder, 'add a');
    },
  ],
])('%s can be drafted and changed', async (_, prepare) => {
  const fixture = new Fixture();
  const source = join(fixture.workspace, 'source');
  commit(source, { a: '1', 'lib/b': '1' });
  commit(source, { a: '2' }, 'second');
  prepare(source, fixture.folder);
  const draft = await fixture.start();
  for (const command of ['status -s', 'log --all --oneline', 'branch --show-current']) {
    expect(draft.git(command)).toBe(git(fixture.folder, command));
  }
  write(draft.files, { a: 'new' });
  await draft.apply();
  expect(contents(fixture.folder)).toEqual(contents(draft.files));
});

test("an edit inside a submodule is carried, and a nested repository's git data is named", async () => {
  const fixture = new Fixture();
  const { folder, workspace } = fixture;
  commit(join(workspace, 'library'), { 'build/code': '1' });
  commit(folder, { '.gitignore': 'build\n' });
  git(folder, '-c protocol.file.allow=always submodule -q add ../library lib');
  commit(folder, {}, 'second');
  const draft = await fixture.start();
  expect(draft.git('status -s')).toBe('');
  write(draft.files, { 'lib/build/code': '2' });
  commit(join(draft.files, 'vendor'), { a: '1' });
  expect(await draft.propose()).toMatchObject({
    files: [{ path: 'lib/build/code' }, { path: 'vendor/a' }],
    left_out: [{ path: 'vendor/.git/' }],
  });
  await draft.apply();
  expect(git(join(folder, 'lib'), 'status -s')).toBe(' M build/code\n');
});

test("no git setting of the user's or of the draft's runs on the host, or changes a byte", async () => {
  const fixture = new Fixture();
  const marker = join(fixture.base, 'marker');
  const script = join(fixture.base, 'script');
  fs.writeFileSync(script, `#!/bin/sh\ntouch ${marker}\n`, { mode: 0o755 });
  const arm = (directory) => {
    const keys =
      'core.fsmonitor diff.external diff.x.textconv filter.x.clean filter.x.smudge merge.x.driver core.pager';
    for (const key of keys.split(' ')) git(directory, `config ${key} ${script}`);
    git(directory, 'config core.autocrlf true');
    write(directory, { '.gitattributes': '* filter=x diff=x merge=x text eol=lf\n' });
    for (const hook of ['post-index-change', 'reference-transaction', 'post-checkout']) {
      fs.cpSync(script, join(directory, '.git/hooks', hook));
    }
  };
  commit(fixture.folder, { a: '1\r\n' });
  commit(join(fixture.folder, 'inner'), { b: '1' });
  arm(fixture.folder);
  arm(join(fixture.folder, 'inner'));
  const draft = await fixture.start();
  expect(fs.existsSync(join(draft.files, '.git/hooks'))).toBe(false);
  commit(join(draft.files, 'nested'), { c: '1' });
  arm(draft.files);
  arm(join(draft.files, 'nested'));
  write(draft.files, { a: '2\r\n' });

  expect((await draft.propose()).patch.toString()).toContain('-1\r\n+2\r\n');
  await draft.apply();
  expect(contents(fixture.folder)).toEqual(contents(draft.files));
  expect(fs.existsSync(marker)).toBe(false);
});

test('a FIFO is named and never opened', async () => {
  const fixture = new Fixture();
  execFileSync('mkfifo', [join(fixture.folder, '.gitignore')]);
  const draft = await fixture.start();
  execFileSync('mkfifo', [join(draft.files, 'pipe')]);
  expect(draft.created.left_out).toMatchObject([{ path: '.gitignore' }]);
  expect(await draft.propose()).toMatchObject({ tree: draft.created.baseline, left_out: [{ path: 'pipe' }] });
});

test('a damaged repository is refused with its path', async () => {
  const fixture = new Fixture();
  commit(fixture.folder, { a: '1' });
  write(fixture.folder, { '.git/index': 'not an index, and long enough to be read as one' });
  await expect(fixture.start()).rejects.toMatchObject({
    code: 'folder_unreadable',
    message: expect.stringContaining(fixture.folder),
  });
});
