import { mkdir, open, readdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type BytePath, bytesOf } from './byte-path.js';
import { allFinished, unlessAbsent } from './file-errors.js';
import { Git, lines, quoted } from './git.js';
import { linkHistory } from './history.js';
import { DEFAULT_IGNORES } from './ignore-rules.js';
import { readText, type UserRepository } from './user-repository.js';

/** Where a sandbox sees the draft's history. */
export const HISTORY_MOUNT = '/run/harness-history';
export const IDENTITY = '[user]\n\tname = Harness agent\n\temail = agent@harness.invalid\n';
const SUBMODULE = '160000';

interface Places {
  files: string;
  history: string;
  historyCache: string;
}

/**
 * Writes a new draft's `.git`: the user's refs, commits and index, and none of the user's settings or hooks.
 * Staged changes to `withheld` paths are dropped. The host never reads this directory once it has returned.
 */
export async function seedRepository(
  user: UserRepository,
  { files, history, historyCache }: Places,
  withheld: (path: BytePath) => boolean,
): Promise<void> {
  const directory = join(files, '.git');
  await Promise.all(
    ['objects/info', 'objects/pack', 'refs/heads', 'info'].map((path) =>
      mkdir(join(directory, path), { recursive: true }),
    ),
  );
  const [refs, shallow, settings] = await allFinished([
    user.refs(),
    readText(join(user.common, 'shallow')),
    readText(join(user.common, 'config')),
    copyIndex(user.directory, directory),
  ]);
  const write = (path: string, content: string | Buffer): Promise<void> => writeFile(join(directory, path), content);
  await allFinished([
    write('HEAD', refs.head),
    write('packed-refs', bytesOf(lines(refs.named))),
    write('config', config(/^\s*objectformat\s*=\s*sha256/im.test(settings))),
    write('info/exclude', DEFAULT_IGNORES),
    shallow && write('shallow', shallow),
  ]);

  const reader = new Git(directory, {
    GIT_WORK_TREE: '/',
    GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(join(user.common, 'objects')),
  });
  await allFinished([
    linkHistory(reader, { tips: refs.tips, shallow }, historyCache, history),
    carryStaged(reader, refs.commit, withheld),
  ]);
  await write('objects/info/alternates', `${HISTORY_MOUNT}\n`);
}

/** The copies have other inodes and change times than the index recorded, but the same sizes and write times. */
function config(sha256: boolean): string {
  return lines([
    `[core]\n\trepositoryFormatVersion = ${sha256 ? 1 : 0}\n\tcheckStat = minimal\n\ttrustCtime = false`,
    ...(sha256 ? ['[extensions]\n\tobjectFormat = sha256'] : []),
    `[gc]\n\tauto = 0\n${IDENTITY}`,
  ]);
}

/** The index keeps its write time, by which git tells the entries that it cannot trust. */
async function copyIndex(from: string, to: string): Promise<void> {
  for (const name of (await readdir(from)).filter((entry) => /^(index|sharedindex\.\w+)$/.test(entry))) {
    const file = await unlessAbsent(open(join(from, name)));
    if (!file) continue;
    const [content, { mtime }] = await allFinished([file.readFile(), file.stat()]).finally(() => file.close());
    await writeFile(join(to, name), content);
    await utimes(join(to, name), mtime, mtime);
  }
}

/** Copies the blobs that only the index knows. */
async function carryStaged(
  reader: Git,
  commit: string | undefined,
  withheld: (path: BytePath) => boolean,
): Promise<void> {
  const base = commit ?? (await reader.records(['hash-object', '-t', 'tree', '--stdin']))[0]!;
  const staged = await reader.changes('diff-index', ['--cached', '--ignore-submodules', base]);
  const oids = staged.flatMap(({ path, to }) => (to && to.mode !== SUBMODULE && !withheld(path) ? [to.oid] : []));
  if (staged.some(({ unmerged }) => unmerged)) {
    for (const record of await reader.records(['ls-files', '-z', '--unmerged'])) {
      const [mode, oid = ''] = record.split(' ');
      if (mode !== SUBMODULE && !withheld(record.slice(record.indexOf('\t') + 1))) oids.push(oid);
    }
  }
  const resets = staged
    .filter(({ path }) => withheld(path))
    .map(({ path, from }) => `${from?.mode ?? 0} ${from?.oid ?? base}\t${path}\0`);
  await allFinished([
    oids.length > 0 &&
      reader.run(['pack-objects', '-q', '--window=0', join(reader.directory, 'objects/pack/pack')], {
        input: lines(oids),
      }),
    resets.length > 0 && reader.run(['update-index', '-z', '--index-info'], { input: bytesOf(resets.join('')) }),
  ]);
}
