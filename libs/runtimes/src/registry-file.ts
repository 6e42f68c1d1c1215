import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { HarnessError, messageOf } from '@harness/contracts';
import { z } from 'zod';
import { BUILT_IN } from './built-in.js';
import { runtimeSchema, type Runtime } from './runtime.js';

const MAX_BYTES = 2 ** 20;
const WRITABLE_BY_OTHERS = 0o022;
const WRITABLE_BY_ALL = 0o002;
const STICKY = 0o1000;

const written = z.looseObject({ target: z.enum(BUILT_IN.map(({ id }) => id)).optional(), lock: z.string().optional() });

/** Whoever can change a registry chooses the programs that read the user's code. */
function requirePrivate(file: string): void {
  const status = statSync(file);
  if (!status.isFile() || status.size > MAX_BYTES) throw new Error('it is not a file of at most 1 MiB');
  if (status.mode & WRITABLE_BY_OTHERS) throw new Error('others can write to it. Run `chmod go-w` on it');
  if (status.uid !== 0 && status.uid !== process.getuid?.()) {
    throw new Error('another user owns it, and can write to it. Use a copy of your own');
  }
  for (let folder = file; folder !== dirname(folder);) {
    folder = dirname(folder);
    if ((statSync(folder).mode & (WRITABLE_BY_ALL | STICKY)) !== WRITABLE_BY_ALL) continue;
    throw new Error(`others can write to ${folder}, and so replace it. Move it, or run \`chmod o-w\` on that folder`);
  }
}

/** Lays an entry over the built-in pin that is its `target`. */
function complete({ target, ...entry }: z.output<typeof written>, folder: string): unknown {
  const pin = BUILT_IN.find(({ id }) => id === target);
  const merged = {
    ...pin,
    ...((entry.entry ?? entry.binary) ? { entry: undefined, binary: undefined } : {}),
    ...entry,
  };
  const pinned = merged.package === pin?.package && merged.version === pin?.version;
  return { ...merged, lock: entry.lock ? resolve(folder, entry.lock) : pinned ? pin?.lock : undefined };
}

function parse(value: unknown, folder: string): Runtime[] {
  const entry = written.transform((given) => complete(given, folder)).pipe(runtimeSchema);
  const result = z.array(entry).min(1, 'it has no entry').safeParse([value].flat());
  if (!result.success) {
    const problems = result.error.issues.map(({ path: [at, ...keys], message }) =>
      at === undefined ? message : `${[`entry ${Number(at) + 1}`, keys.join('.')].join(' ').trim()}: ${message}`,
    );
    throw new Error(problems.join('; '));
  }
  const twice = result.data.find(({ id }, at, all) => all.findIndex((other) => other.id === id) < at);
  if (twice) throw new Error(`two entries have the id ${twice.id}. Give each its own`);
  return result.data;
}

/** A JSON file of one entry, or a list of them. Throws `invalid_settings`. */
export function readRegistryFile(given: string): Runtime[] {
  try {
    const file = realpathSync(given);
    requirePrivate(file);
    return parse(JSON.parse(new TextDecoder().decode(readFileSync(file))), dirname(file));
  } catch (error) {
    const cause = `The registry ${given} is refused: ${messageOf(error)}.`;
    throw new HarnessError('invalid_settings', `${cause} See docs/runtimes.md.`);
  }
}
