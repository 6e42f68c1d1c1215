import { mkdirSync } from 'node:fs';
import { link, mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ancestorsOf, type BytePath } from './byte-path.js';
import { type Draft, type Origin, workingDirectory } from './draft.js';
import { unlessAbsent } from './file-errors.js';
import { Fork } from './fork.js';
import { FILE } from './git.js';
import { withTree } from './linkless-tree.js';
import { Manifest } from './manifest.js';
import { pace } from './pace.js';
import { readPathTable, writePathTable } from './path-table.js';
import { chunksOf, Recorder } from './recorder.js';
import { type Limits, scan } from './scan.js';
import type { Snapshot } from './snapshot.js';

/**
 * Fills a new draft with what a capture of its parent would hold now. The parent's sandbox may be at work, so its
 * files are read as a capture reads them: through no link, and only once they hold still.
 */
export async function branch(parent: Draft, origin: Origin, limits: Limits, child: Draft): Promise<Snapshot> {
  await child.store.init(parent.store);
  if (origin.has_history) await linkPacks(parent, child);
  await unlessAbsent(copyRepository(parent, origin, limits, child));
  return withTree(parent.files, async (source) => {
    const [manifest, tracked] = await Promise.all([Manifest.read(parent.manifest), readPathTable(parent.tracked)]);
    const listing = await scan(source, { ...origin, limits, tracked: tracked.keys() });
    const fork = new Fork(child.files);
    const recorder = new Recorder(source, child.store, manifest, fork);
    try {
      await fork.makeDirectories(listing.directories);
      const unread = await recorder.read(listing.files.map(({ path }) => path));
      const copied = new Set(fork.manifest.paths());
      await recorder.finish(copied, new Set());
      fork.manifest.tree = manifest.tree;
      await unlessAbsent(makeDirectory(child, workingDirectory(origin)));
      const held = new Map([...copied].map((path): [BytePath, string] => [path, tracked.get(path) ?? '']));
      await Promise.all([fork.manifest.write(child.manifest), writePathTable(child.tracked, held)]);
      return { tree: manifest.tree, omissions: [...unread, ...listing.omissions] };
    } finally {
      await recorder.close();
    }
  });
}

/** The task's folder may be ignored, or the parent may have removed it. */
function makeDirectory({ files }: Draft, path: BytePath): Promise<void> {
  return withTree(files, async (tree) => {
    for (const directory of path ? [...ancestorsOf(path), path] : []) {
      if (!tree.stat(directory)) mkdirSync(tree.at(directory));
    }
  });
}

async function linkPacks(parent: Draft, child: Draft): Promise<void> {
  const [from, to] = [join(parent.history, 'pack'), join(child.history, 'pack')];
  await mkdir(to, { recursive: true });
  await Promise.all((await readdir(from)).map((name) => link(join(from, name), join(to, name))));
}

/** Copies the regular files of the parent's `.git` as bytes. Only git in the child's sandbox will read them. */
function copyRepository(parent: Draft, { top }: Origin, limits: Limits, child: Draft): Promise<void> {
  return withTree(join(parent.files, '.git'), async (source) => {
    const listing = await scan(source, { top: `${top}/.git`, limits, ignores: [], tracked: [], hidden: [] });
    await mkdir(join(child.files, '.git'));
    const fork = new Fork(join(child.files, '.git'));
    await fork.makeDirectories(listing.directories);
    for (const { path, size } of listing.files.filter(({ path }) => !path.endsWith('.lock'))) {
      await source.read(path, async (fd, stats) => {
        const copy = fork.begin(path, FILE);
        try {
          for (const chunk of chunksOf(fd, Math.min(size, stats.size))) {
            copy.write(chunk);
            await pace();
          }
          copy.finish({ mode: FILE, oid: '' }, stats);
        } finally {
          copy.close();
        }
      });
    }
  });
}
