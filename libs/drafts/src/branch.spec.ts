import * as fs from 'node:fs';
import { join } from 'node:path';
import { commit, contents, Fixture, git, TEN_LINES, write } from '../test/fixture.js';

async function family(workspace = 'copy', under = '', prepare = (_files) => {}) {
  const { drafts, folder, base } = new Fixture();
  commit(folder, { 'a.txt': TEN_LINES, 'lib/b.txt': 'b\n', '.gitignore': 'built\n' });
  await drafts.create('parent', join(folder, under));
  const parent = (await drafts.locate('parent')).files;
  prepare(parent);
  await drafts.branch('child', 'parent', workspace);
  const { baseline: from } = await drafts.create('child', undefined);
  const location = await drafts.locate('child');
  const merge = async () => drafts.apply('child', { operation: 'm', from, to: (await drafts.capture('child')).tree });
  return { drafts, folder, base, parent, from, location, child: location.files, merge };
}

test("a copy holds the parent's files as they are now, with its git and without what it ignores", async () => {
  const { drafts, from, child, location } = await family('copy', '', (parent) => {
    write(parent, { 'new.txt': 'new\n', 'built/out': 'x' });
    fs.rmSync(join(parent, 'lib'), { recursive: true });
    fs.symlinkSync('/etc', join(parent, 'out'));
  });
  expect(contents(child)).toEqual({ 'a.txt': TEN_LINES, '.gitignore': 'built\n', 'new.txt': 'new\n', out: '-> /etc' });
  const history = { GIT_ALTERNATE_OBJECT_DIRECTORIES: location.read_only[0].source };
  expect(git(child, 'status --short', history)).toBe(' D lib/b.txt\n?? new.txt\n?? out\n');
  expect((await drafts.capture('child')).tree).toBe(from);
  expect((await drafts.capture('parent')).tree).toBe(from);
});

test('a .git that the parent has swapped for a link is not followed', async () => {
  const { child } = await family('copy', '', (parent) => {
    fs.renameSync(join(parent, '.git'), join(parent, '../elsewhere'));
    fs.symlinkSync('../elsewhere', join(parent, '.git'));
  });
  expect(fs.existsSync(join(child, '.git'))).toBe(false);
});

test("a merge joins both sides' edits in the parent's draft, and leaves the user's folder alone", async () => {
  const { folder, parent, child, merge } = await family();
  const before = contents(folder);
  write(parent, { 'a.txt': TEN_LINES.replace('a', 'parent') });
  write(child, { 'a.txt': TEN_LINES.replace('j', 'child'), 'c.txt': 'c\n' });
  await merge();
  const joined = TEN_LINES.replace('j', 'child').replace('a', 'parent');
  expect(contents(parent)).toEqual({ ...before, 'a.txt': joined, 'c.txt': 'c\n' });
  expect(contents(folder)).toEqual(before);
});

test('a conflict, or a link in the way, is named and nothing is written', async () => {
  const { base, parent, child, merge } = await family();
  write(join(base, 'outside'), { 'b.txt': 'b\n' });
  fs.rmSync(join(parent, 'lib'), { recursive: true });
  fs.symlinkSync(join(base, 'outside'), join(parent, 'lib'));
  write(parent, { 'a.txt': 'parent\n' });
  write(child, { 'a.txt': 'child\n', 'lib/b.txt': 'child\n', 'c.txt': 'c\n' });
  const before = contents(parent);
  await expect(merge()).rejects.toMatchObject({ code: 'conflict', details: { paths: ['a.txt', 'lib/b.txt'] } });
  expect(contents(parent)).toEqual(before);
  expect(contents(join(base, 'outside'))).toEqual({ 'b.txt': 'b\n' });
});

test("an empty branch's files land in the parent's working directory", async () => {
  const { parent, child, merge } = await family('empty', 'lib');
  expect(contents(child)).toEqual({});
  write(child, { 'c.txt': 'c\n' });
  await merge();
  expect(contents(join(parent, 'lib'))).toEqual({ 'b.txt': 'b\n', 'c.txt': 'c\n' });
});
