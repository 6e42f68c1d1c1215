import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '@harness/platform';
import { build } from 'rolldown';
import { contents, Fixture, TEN_LINES, write } from '../test/fixture.js';

const scratch = fs.mkdtempSync(join(tmpdir(), 'harness-applier-'));
// A bundle looks for the package that it belongs to.
fs.copyFileSync(packagePath('package.json'), join(scratch, 'package.json'));
const applier = join(scratch, 'applier.mjs');

beforeAll(() =>
  build({
    input: packagePath('libs/drafts/test/interrupted-apply.main.ts'),
    platform: 'node',
    output: { file: applier },
  }),
);
afterAll(() => fs.rmSync(scratch, { recursive: true }));

async function prepare(files, edit) {
  const fixture = new Fixture();
  write(fixture.folder, files);
  const draft = await fixture.start();
  edit(draft.files);
  const change = { operation: 'x', from: draft.created.baseline, to: (await draft.propose()).tree };
  const run = (nth, save?) =>
    spawnSync(process.execPath, [applier, JSON.stringify({ settings: fixture.settings, change, nth, save })], {
      encoding: 'utf8',
    });
  return { drafts: fixture.drafts, folder: fixture.folder, run, after: contents(draft.files) };
}

test('an apply that is killed before any one of its writes ends wholly applied or wholly undone', async () => {
  const before = { a: '1', 'gone/b': '1', file: '1', 'directory/c': '1' };
  const outcomes = new Set();
  let mixes = 0;
  for (let nth = 1, killed = true; killed; nth++) {
    const { drafts, folder, run, after } = await prepare(before, (files) => {
      for (const path of ['gone', 'file', 'directory']) fs.rmSync(join(files, path), { recursive: true });
      write(files, { a: '2', 'file/d': '2', directory: '2' });
    });
    killed = run(nth).signal === 'SIGKILL';
    const left = contents(folder);
    const outcome = await drafts.recover('x');
    expect({ nth, ...contents(folder) }).toEqual({ nth, ...(outcome === 'applied' ? after : before) });
    expect(await drafts.recover('x')).toBe(outcome);
    if (JSON.stringify(left) !== JSON.stringify(contents(folder))) mixes++;
    if (killed) outcomes.add(outcome);
  }
  expect([...outcomes]).toEqual(['undone', 'applied']);
  expect(mixes).toBeGreaterThan(5);
});

describe('with the first of two files written', () => {
  const [OLD, NEW] = [TEN_LINES, TEN_LINES.replace('a', 'agent')];
  /** The writes are the undo record, the journal, the first file, and then the count of it. */
  const AFTER_FIRST = 4;
  const twoFiles = () => prepare({ a: OLD, b: OLD }, (files) => write(files, { a: NEW, b: NEW }));

  test.each([
    ['the written file finishes the apply', { a: `${NEW}user\n` }, 'applied', { a: `${NEW}user\n`, b: NEW }],
    ['the other file undoes it', { b: `${OLD}user\n` }, 'undone', { a: OLD, b: `${OLD}user\n` }],
    ['both undoes it around the edits', { a: `${NEW}user\n`, b: 'user' }, 'undone', { a: `${OLD}user\n`, b: 'user' }],
  ])('after a crash, a save of %s', async (_, saves, outcome, expected) => {
    const { drafts, folder, run } = await twoFiles();
    expect(run(AFTER_FIRST + 1).signal).toBe('SIGKILL');
    expect(contents(folder)).toMatchObject({ a: NEW, b: OLD });
    write(folder, saves);
    expect(await drafts.recover('x')).toBe(outcome);
    expect(contents(folder)).toEqual(expected);
  });

  test('a save of the second during the apply stands, and the first is put back', async () => {
    const { folder, run } = await twoFiles();
    const { stdout } = run(AFTER_FIRST, { path: join(folder, 'b'), text: 'user' });
    expect(JSON.parse(stdout)).toMatchObject({ code: 'conflict', paths: ['b'] });
    expect(contents(folder)).toEqual({ a: OLD, b: 'user' });
  });
});
