import * as fs from 'node:fs';
import { join } from 'node:path';
import { contents, Fixture, write } from '../test/fixture.js';

test('with no folder, a draft is empty and gives a patch that has nowhere to go', async () => {
  const { drafts } = new Fixture();
  const { baseline } = await drafts.create('one', undefined);
  const location = await drafts.locate('one');
  expect(location).toMatchObject({ mount_at: '/workspace', cwd: '/workspace', read_only: [] });
  write(location.files, { a: '1\n' });
  const { tree } = await drafts.capture('one');
  expect((await drafts.diff('one', baseline, tree)).files).toEqual([{ path: 'a', change: 'added' }]);
  await expect(drafts.apply('one', { operation: 'x', from: baseline, to: tree })).rejects.toThrow('has no folder');
  fs.rmSync(join(location.files, 'a'));
  expect((await drafts.capture('one')).tree).toBe(baseline);
});

test('creating again keeps a finished draft, and replaces an unfinished one', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { a: '1' });
  const { files } = await fixture.start();
  write(files, { work: '1' });
  await fixture.start();
  expect(contents(files)).toEqual({ a: '1', work: '1' });
  fs.rmSync(join(files, '../origin.json'));
  await fixture.start();
  expect(contents(files)).toEqual({ a: '1' });
});

test('an unknown draft is quarantined whole, and is then missing by name', async () => {
  const fixture = new Fixture();
  const { drafts, settings } = fixture;
  await fixture.start('known');
  write((await fixture.start('stray')).files, { work: '1' });
  expect(await drafts.quarantine(new Set(['known']))).toEqual(['stray']);
  const [kept] = fs.readdirSync(join(settings.root, 'quarantine'));
  expect(contents(join(settings.root, 'quarantine', kept, 'files'))).toEqual({ work: '1' });
  await expect(drafts.locate('stray')).rejects.toMatchObject({ code: 'draft_missing' });
  fs.rmSync((await drafts.locate('known')).files, { recursive: true });
  await expect(drafts.capture('known')).rejects.toMatchObject({ code: 'draft_missing' });
  await expect(drafts.locate('../stores')).rejects.toMatchObject({ code: 'invalid_input' });
});

test('a tree holds its files and directories, and what lies behind its links', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { 'src/deep/é.ts': '', '-x': '' });
  fs.symlinkSync('src', join(fixture.folder, 'alias'));
  const { created, files } = await fixture.start();
  write(files, { 'src/new': '' });
  const answers = (paths) =>
    Promise.all(paths.map((path) => fixture.drafts.holds('one', created.baseline, `${fixture.folder}/${path}`)));
  const held = ['', 'src', 'src/deep/', 'src/deep/é.ts', 'src/../-x', 'alias/deep'];
  const others = ['src/new', 'src/*', 'sr', '../other', '-x/y', ':(top)'];
  expect(await answers(held)).toEqual(held.map(() => true));
  expect(await answers(others)).toEqual(others.map(() => false));
});

test('many snapshots of one folder are packed together, and all stay readable', async () => {
  const fixture = new Fixture();
  const baselines = [];
  for (let n = 0; n < 42; n++) {
    write(fixture.folder, { a: `${n}\n` });
    fs.utimesSync(join(fixture.folder, 'a'), n, n);
    baselines.push((await fixture.drafts.create(`d${n}`, fixture.folder)).baseline);
  }
  const stored = Object.keys(contents(join(fixture.settings.root, 'stores')));
  expect(stored.filter((path) => path.endsWith('.pack')).length).toBeLessThan(10);
  expect((await fixture.drafts.diff('d0', baselines[0], baselines[41])).patch.toString()).toContain('-0\n+41\n');
});
