import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { commit, contents, Fixture, write } from '../test/fixture.js';

/** Runs a script over and over in another process while the job runs. */
async function during(cwd, script, job) {
  const loop = `for (let n = 0; ; n++) { ${script}; if (n === 0) fs.writeSync(1, 'going'); }`;
  const child = spawn(process.execPath, ['-e', loop], { cwd });
  const exited = once(child, 'exit');
  try {
    await once(child.stdout, 'data');
    await job();
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}

test('new ignored files are named by directory, in a bounded list, and never enter a patch', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { 'old.log': '1' });
  const draft = await fixture.start();
  write(draft.files, { '.gitignore': '*.log\n', 'node_modules/a/index.js': '', 'old.log': '2' });
  expect(await draft.propose()).toMatchObject({
    files: [
      { path: '.gitignore', change: 'added' },
      { path: 'old.log', change: 'modified' },
    ],
    left_out: [{ path: 'node_modules/', reason: 'It is ignored.' }],
  });
  for (let n = 0; n < 150; n++) write(draft.files, { [`${n}.log`]: '' });
  const { left_out } = await draft.propose();
  expect(left_out.slice(100)).toEqual([{ path: '…', reason: '51 more are left out.' }]);
});

test('a new ignore rule drops a proposed file, but does not delete an applied one', async () => {
  const fixture = new Fixture();
  const draft = await fixture.start();
  write(draft.files, { 'applied.out': '1' });
  await draft.apply();
  write(draft.files, { 'proposed.out': '1' });
  await draft.propose();
  write(draft.files, { '.gitignore': '*.out' });
  expect((await draft.propose()).files.map(({ path }) => path)).toEqual(['.gitignore', 'applied.out']);
});

test('an edit that keeps the size and the write time is seen', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { a: '1' });
  fs.utimesSync(join(fixture.folder, 'a'), 1000, 1000);
  const draft = await fixture.start();
  write(draft.files, { a: '2' });
  fs.utimesSync(join(draft.files, 'a'), 1000, 1000);
  expect((await draft.propose()).files).toEqual([{ path: 'a', change: 'modified' }]);
});

test('a file over the limit is named and not read', async () => {
  const draft = await new Fixture().start();
  write(draft.files, { huge: '' });
  fs.truncateSync(join(draft.files, 'huge'), 101e6);
  expect(await draft.propose()).toEqual({
    tree: draft.created.baseline,
    left_out: [{ path: 'huge', reason: 'It is over 100 MB.' }],
  });
});

test('a file that never holds still does not stop the rest from being captured', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { busy: 'old' });
  const draft = await fixture.start();
  write(draft.files, { a: '1' });
  await during(draft.files, `fs.appendFileSync('busy', '.')`, async () => {
    const { files, left_out } = await draft.propose();
    // A loaded machine may pause the writer for long enough that the file does hold still.
    const busy = left_out.length > 0 ? [] : [{ path: 'busy', change: 'modified' }];
    expect(files).toEqual([{ path: 'a', change: 'added' }, ...busy]);
    expect(left_out).toEqual(busy.length > 0 ? [] : [{ path: 'busy', reason: 'It was still being written.' }]);
  });
});

test('a link is recorded as a link, even while it trades places with a directory', async () => {
  const fixture = new Fixture();
  const outside = join(fixture.base, 'outside');
  write(outside, { file: 'CANARY' });
  const draft = await fixture.start();
  fs.symlinkSync(outside, join(draft.files, 'link'));
  expect((await draft.propose()).patch.toString()).toMatch(/new file mode 120000[^]*\+\/.*outside\n/);

  write(draft.files, { 'directory/file': 'plain' });
  const swap = `for (const name of ['link', 'directory']) { fs.renameSync(name, 'out'); fs.renameSync('out', name); }`;
  await during(draft.files, swap, async () => {
    for (let round = 0; round < 15; round++) expect(String((await draft.propose()).patch)).not.toContain('CANARY');
  });
  expect(contents(outside)).toEqual({ file: 'CANARY' });
});

test('the digest names the difference, whichever draft made it', async () => {
  const fixture = new Fixture();
  commit(fixture.folder, { a: '1' });
  const [one, two] = await Promise.all([fixture.start('one'), fixture.start('two')]);
  write(one.files, { a: '2' });
  expect(contents(two.files)).toEqual({ a: '1' });
  write(two.files, { a: '2' });
  const { digest } = await one.propose();
  expect(digest).toMatch(/^[0-9a-f]{64}$/);
  expect((await two.propose()).digest).toBe(digest);
  fs.chmodSync(join(two.files, 'a'), 0o755);
  expect((await two.propose()).digest).not.toBe(digest);
});

test('files that run by themselves later are flagged', async () => {
  const fixture = new Fixture();
  write(fixture.folder, { 'package.json': '{"scripts":{"prepare":"tsc"}}' });
  const draft = await fixture.start();
  const risky =
    `.claude/settings.json .codex/config.toml .gemini/settings.json .github/workflows/ci.yml .husky/pre-commit
    .mcp.json .vscode/tasks.json app/package.json setup.py`.split(/\s+/);
  write(draft.files, {
    ...Object.fromEntries(risky.map((path) => [path, '{"scripts":{"postinstall":"x"}}'])),
    'package.json': '{"version":"2.0.0","scripts":{"prepare":"tsc","test":"jest"}}',
    'src/claude.ts': '',
    '.github/ISSUE_TEMPLATE.md': '',
  });
  const { files } = await draft.propose();
  expect(files.filter(({ warning }) => warning).map(({ path }) => path)).toEqual(risky);
});
