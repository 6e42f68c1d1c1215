import { createHash } from 'node:crypto';
import { type FileChange, HarnessError } from '@harness/contracts';
import { ancestorsOf, bytePath, bytesOf, shown } from './byte-path.js';
import { LINK, type TreeChange } from './git.js';
import { pace } from './pace.js';
import type { Store } from './store.js';
import { isPackageManifest, packageWarning, warningFor } from './warnings.js';

export interface Difference {
  /** SHA-256 over each changed path, with its mode and content on both sides. */
  digest: string;
  files: FileChange[];
  /** For `git apply`, with paths relative to the top of the draft. */
  patch: Buffer;
}

export function treeChanges(store: Store, from: string, to: string): Promise<TreeChange[]> {
  return store.changes('diff-tree', [treeId(from), treeId(to)]);
}

export async function difference(store: Store, from: string, to: string): Promise<Difference> {
  const [changes, { output: patch }] = await Promise.all([
    treeChanges(store, from, to),
    store.run(['diff-tree', '-p', '--binary', '--find-renames', '--histogram', from, to]),
  ]);
  const packages = await store.blobs(oidsOf(changes.filter(({ path }) => isPackageManifest(path))));
  const digest = createHash('sha256');
  const files: FileChange[] = [];
  for (const { path, from: old, to: next } of changes) {
    digest.update(bytesOf(`${old?.mode} ${old?.oid} ${next?.mode} ${next?.oid} ${path}\0`));
    const warning =
      warningFor(shown(path)) ??
      (isPackageManifest(path)
        ? packageWarning(old && packages.get(old.oid), next && packages.get(next.oid))
        : undefined);
    files.push({
      path: shown(path),
      change: !old ? 'added' : next ? 'modified' : 'deleted',
      ...(warning && { warning }),
    });
    await pace();
  }
  return { digest: digest.digest('hex'), files, patch };
}

export function oidsOf(changes: TreeChange[]): string[] {
  return changes.flatMap(({ from, to }) => [from?.oid ?? [], to?.oid ?? []].flat());
}

/** A path that leads through one of the tree's links counts, since it may name any of the tree's files. */
export async function treeHolds(store: Store, tree: string, path: string): Promise<boolean> {
  const entries = await store.tree(['-t', treeId(tree), '--', path, ...ancestorsOf(path)]);
  const wanted = bytePath(path);
  return entries.has(wanted) || ancestorsOf(wanted).some((ancestor) => entries.get(ancestor)?.mode === LINK);
}

function treeId(value: string): string {
  if (!/^[0-9a-f]{40}$/.test(value)) throw new HarnessError('invalid_input', `${value} is not the id of a tree.`);
  return value;
}
