import type { BytePath } from './byte-path.js';
import type { Draft, Origin } from './draft.js';
import { MAX_CHANGED_FILE_MEGABYTES, type Omission } from './left-out.js';
import { withTree } from './linkless-tree.js';
import { Manifest } from './manifest.js';
import { pace } from './pace.js';
import { readPathTable } from './path-table.js';
import { Recorder } from './recorder.js';
import { type Limits, scan } from './scan.js';
import type { Snapshot } from './snapshot.js';

/** Stores a draft's files as a tree. It reads only those that changed, and starts no process if none did. */
export function capture(draft: Draft, origin: Origin, limits: Limits): Promise<Snapshot> {
  return withTree(draft.files, async (source) => {
    const [manifest, tracked] = await Promise.all([Manifest.read(draft.manifest), readPathTable(draft.tracked)]);
    const { files, omissions } = await scan(source, { ...origin, limits, tracked: tracked.keys() });
    const unexamined = omissions.filter(({ reason }) => reason === 'unreadable' || reason === 'unstable');
    const present = new Set<BytePath>();
    const changed: BytePath[] = [];
    const oversized: Omission[] = [];
    for (const { path, signature, size } of files) {
      present.add(path);
      if (present.size % 1000 === 0) await pace();
      if (manifest.vouchesFor(path, signature)) continue;
      if (size > MAX_CHANGED_FILE_MEGABYTES * 1e6) oversized.push({ path, reason: 'too_large' });
      else changed.push(path);
    }

    const recorder = new Recorder(source, draft.store, manifest);
    try {
      const before = manifest.tree;
      const unread = await recorder.read(changed);
      await recorder.finish(present, new Set(unexamined.map(({ path }) => path)));
      if (changed.length > 0 || manifest.tree !== before) await manifest.write(draft.manifest);
      return { tree: manifest.tree, omissions: [...unread, ...oversized, ...omissions] };
    } finally {
      await recorder.close();
    }
  });
}
