import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isCredentialPath } from '@harness/contracts';
import { type BytePath, isWithin, shown } from './byte-path.js';
import type { Draft } from './draft.js';
import { seedRepository } from './draft-repository.js';
import { allFinished } from './file-errors.js';
import { listScope, type Scope } from './folder.js';
import { Fork } from './fork.js';
import { EXECUTABLE, FILE } from './git.js';
import type { Omission } from './left-out.js';
import { type LinklessTree, withTree } from './linkless-tree.js';
import { Manifest } from './manifest.js';
import { pace } from './pace.js';
import { writePathTable } from './path-table.js';
import { Recorder } from './recorder.js';
import type { Found, Limits } from './scan.js';
import { Store } from './store.js';

export interface Snapshot {
  tree: string;
  omissions: Omission[];
}

/** Stores the folder as it is now in its `cache`, and fills the draft in the same pass. The caller locks the cache. */
export async function snapshot(scope: Scope, limits: Limits, cache: string, draft: Draft): Promise<Snapshot> {
  const store = new Store(join(cache, 'git'));
  const withheld = (path: BytePath): boolean =>
    isCredentialPath(shown(path)) || scope.hidden.some((directory) => isWithin(path, directory));
  const places = { files: draft.files, history: draft.history, historyCache: join(cache, 'history') };
  const [taken] = await allFinished([
    withTree(scope.top, (source) => copyFiles(source, scope, limits, { store, file: join(cache, 'manifest') }, draft)),
    scope.repository && seedRepository(scope.repository, places, withheld),
    draft.store.init(store),
  ]);
  return taken;
}

async function copyFiles(
  source: LinklessTree,
  scope: Scope,
  limits: Limits,
  cache: { store: Store; file: string },
  draft: Draft,
): Promise<Snapshot> {
  const [listing, manifest] = await allFinished([
    listScope(scope, limits),
    Manifest.read(cache.file),
    cache.store.init(),
  ]);
  const credentials: Found[] = [];
  const plain: BytePath[] = [];
  const permissions = new Map<BytePath, string>();
  for (const file of listing.files) {
    if (!file.isLink && isCredentialPath(shown(file.path))) credentials.push(file);
    else plain.push(file.path);
    permissions.set(file.path, file.isLink ? '' : file.permissions.toString(8));
    await pace();
  }

  const fork = new Fork(draft.files);
  const recorder = new Recorder(source, cache.store, manifest, fork);
  try {
    await fork.makeDirectories(listing.directories);
    const omissions = [
      ...(await recorder.read(plain)),
      ...(await putCommitted(credentials, scope, source, recorder)),
      ...listing.omissions,
    ];
    await recorder.finish(new Set(fork.manifest.paths()), new Set());
    for (const { path } of omissions) if (!fork.manifest.get(path)) permissions.delete(path);
    fork.manifest.tree = manifest.tree;
    await allFinished([
      manifest.write(cache.file),
      fork.manifest.write(draft.manifest),
      writePathTable(draft.tracked, permissions),
      cache.store.compact(),
    ]);
    return { tree: manifest.tree, omissions };
  } finally {
    await recorder.close();
  }
}

/** A credential file enters the draft only as it was committed. */
async function putCommitted(
  files: Found[],
  { repository, tracked }: Scope,
  source: LinklessTree,
  recorder: Recorder,
): Promise<Omission[]> {
  const paths = new Set(files.map(({ path }) => path));
  const commit = paths.size > 0 && tracked.some((path) => paths.has(path)) && (await repository?.refs())?.commit;
  const entries = commit ? await repository?.tree(['-r', commit]) : undefined;
  const blobs = await repository?.blobs([...paths].flatMap((path) => entries?.get(path)?.oid ?? []));
  const omissions: Omission[] = [];
  for (const { path } of files) {
    const entry = entries?.get(path);
    const content = entry && [FILE, EXECUTABLE].includes(entry.mode) && blobs?.get(entry.oid);
    if (!content) {
      omissions.push({ path, reason: 'credential' });
      continue;
    }
    await recorder.put(path, entry.mode, content);
    const same = await source
      .read(path, (fd, { size }) => size === content.length && content.equals(readFileSync(fd)))
      .catch(() => false);
    if (!same) omissions.push({ path, reason: 'credential_edit' });
  }
  return omissions;
}
