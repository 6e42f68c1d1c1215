import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as breathe, setTimeout as delay } from 'node:timers/promises';
import { KeyedMutex, writePrivateFile } from '@harness/platform';

/** In a bundle, and no part of its digest: the digest that it had when it was installed. */
export const SEAL = '.digest';

const ENTRIES_A_BREATH = 500;
const MAX_ENTRIES = 500_000;
const CHUNK_BYTES = 2 ** 20;
const EXECUTABLE = 0o100;

/** A digest, and the fingerprint of the files' status under which it holds. */
export interface Measure {
  digest: string;
  fingerprint: string;
}

type Entry = [path: string, status: Stats];

const measuring = new KeyedMutex();
const known = new Map<string, Measure>();

/** In a fixed order. Synchronous calls are several times quicker than the thread pool, so it pauses for other work. */
async function list(directory: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const name of readdirSync(directory + folder).sort()) {
      const path = `${folder}/${name}`;
      if (path === `/${SEAL}`) continue;
      const status = lstatSync(directory + path);
      if (status.isDirectory()) folders.push(path);
      if (entries.push([path, status]) % ENTRIES_A_BREATH === 0) await breathe();
      if (entries.length > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} files`);
    }
  }
  return entries;
}

/** Every write moves a file's ctime, and no call can set it back. */
function fingerprintOf(entries: Entry[]): string {
  const numbers = new Float64Array(entries.length * 4);
  entries.forEach(([, { ino, mode, size, ctimeMs }], at) => numbers.set([ino, mode, size, ctimeMs], at * 4));
  const paths = entries.map(([path]) => path).join('\0');
  return createHash('sha256').update(paths).update(numbers).digest('hex');
}

/** A write in the same clock tick as the last one would leave the ctime as it is, so this waits that tick out. */
async function settle(entries: Entry[]): Promise<void> {
  const newest_ms = entries.reduce((most, [, { ctimeMs }]) => Math.max(most, ctimeMs), 0);
  const tick_ms = newest_ms % 1000 === 0 ? 2000 : 20;
  await delay(Math.max(0, Math.min(tick_ms, newest_ms + tick_ms - Date.now())));
}

async function describe(path: string, status: Stats): Promise<string> {
  if (status.isSymbolicLink()) return `link ${readlinkSync(path)}`;
  if (!status.isFile()) return status.isDirectory() ? 'folder' : 'special';
  const hash = createHash('sha256');
  if (status.size <= CHUNK_BYTES) hash.update(readFileSync(path));
  else for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) hash.update(chunk as Buffer);
  return `${status.mode & EXECUTABLE ? 'program' : 'file'} ${hash.digest('hex')}`;
}

/** Reads every byte. The digest covers names, kinds, content, link targets and the executable bit, and no more. */
export async function measure(directory: string): Promise<Measure> {
  const entries = await list(directory);
  await settle(entries);
  const hash = createHash('sha256');
  for (const [path, status] of entries) {
    hash.update(`${path}\0${await describe(directory + path, status)}\0`);
    await breathe();
  }
  const fingerprint = fingerprintOf(entries);
  if (fingerprint !== fingerprintOf(await list(directory))) throw new Error('it changed while it was being read');
  return { digest: `sha256:${hash.digest('hex')}`, fingerprint };
}

const measureFile = (directory: string): string => `${directory}.measured`;

/** Saves later processes the reading. A root that is read-only costs each of them one. */
export async function remember(directory: string, found: Measure): Promise<void> {
  known.set(directory, found);
  await writePrivateFile(measureFile(directory), `${found.fingerprint} ${found.digest}`).catch(() => {});
}

/** The digest of what is in the directory now. It reads the files only if the status of one has changed. */
export function currentDigest(directory: string): Promise<string> {
  return measuring.run(directory, async () => {
    const fingerprint = fingerprintOf(await list(directory));
    const last = known.get(directory);
    if (last?.fingerprint === fingerprint) return last.digest;
    const [saved, digest] = (await readFile(measureFile(directory), 'utf8').catch(() => '')).split(' ');
    if (saved === fingerprint && digest) return digest;

    const found = await measure(directory);
    await remember(directory, found);
    return found.digest;
  });
}
