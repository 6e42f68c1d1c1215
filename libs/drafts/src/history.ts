import { link, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivateFile } from '@harness/platform';
import { unlessAbsent } from './file-errors.js';
import { type Git, lines } from './git.js';

const MAX_LAYERS = 30;

/** Packs that hold what the tips reach and no earlier layer does. */
interface Layer {
  tips: string[];
  packs: string[];
}

interface Cache {
  /** The repository's `shallow` file. Deepening a clone changes what the same tips reach. */
  shallow: string;
  layers: Layer[];
}

/**
 * Gives a draft the commits that `tips` reach, and no other object of the user's: no stash, and nothing that was
 * amended away. Packs are cached for the folder and hard-linked into `target`, which a sandbox may only read.
 * The caller holds the lock of the cache.
 */
export async function linkHistory(
  reader: Git,
  { tips, shallow }: { tips: string[]; shallow: string },
  cache: string,
  target: string,
): Promise<void> {
  const packs = join(cache, 'pack');
  const record = join(cache, 'layers.json');
  await Promise.all([packs, join(target, 'pack')].map((path) => mkdir(path, { recursive: true })));
  const saved = JSON.parse((await unlessAbsent(readFile(record, 'utf8'))) ?? 'null') as Cache | null;
  let layers = saved?.shallow === shallow ? saved.layers : [];

  if (layers.at(-1)?.tips.join() !== tips.join()) {
    const env = { GIT_OBJECT_DIRECTORY: cache };
    layers = await stillReachable(reader, layers.length < MAX_LAYERS ? layers : layers.slice(0, 1), tips, env);
    const input = lines([...tips, ...layers.flatMap((layer) => layer.tips.map((tip) => `^${tip}`))]);
    const args = ['pack-objects', '-q', '--revs', '--non-empty', '--delta-base-offset', '--missing=allow-any'];
    const names = await reader.records([...args, join(packs, 'pack')], { input, env });
    layers = [...layers, { tips, packs: names.map((name) => `pack-${name}`) }];
    await writePrivateFile(record, JSON.stringify({ shallow, layers } satisfies Cache));
  }

  const wanted = new Set(layers.flatMap((layer) => layer.packs));
  await Promise.all(
    (await readdir(packs)).map((name) =>
      wanted.has(name.split('.')[0]!) ? link(join(packs, name), join(target, 'pack', name)) : rm(join(packs, name)),
    ),
  );
}

/** The layers before the first one with a commit that the tips no longer reach. */
async function stillReachable(
  reader: Git,
  layers: Layer[],
  tips: string[],
  env: Record<string, string>,
): Promise<Layer[]> {
  if (layers.length === 0) return layers;
  const input = lines([...layers.flatMap((layer) => layer.tips), ...tips.map((tip) => `^${tip}`)]);
  const dropped = new Set(await reader.records(['rev-list', '--stdin'], { input, env }));
  const stale = layers.findIndex((layer) => layer.tips.some((tip) => dropped.has(tip)));
  return stale < 0 ? layers : layers.slice(0, stale);
}
