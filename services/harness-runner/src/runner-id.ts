import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { newId, type Settings } from '@harness/platform';

/**
 * A runner is known by the drafts that it holds, so its id lives beside them and outlasts its process.
 * The id is a directory's name, which a crash cannot leave half written.
 */
export function runnerId({ coding_root }: Settings): string {
  const place = join(coding_root, 'runner-id');
  mkdirSync(place, { recursive: true, mode: 0o700 });
  const [known] = readdirSync(place);
  const id = known ?? newId();
  if (known === undefined) mkdirSync(join(place, id));
  return id;
}
