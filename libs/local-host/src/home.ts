import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { chmod, mkdir, readFile, rm, stat, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { HarnessError, messageOf } from '@harness/contracts';
import pRetry from 'p-retry';
import { lock } from './file-lock.js';

const STICKY_BIT = 0o1000;

/** The content of `host.json`. */
export interface HostRecord {
  url: string;
  /** The supervisor's. A host under Compose has none. */
  pid?: number;
  compose_project?: string;
  /** The file that its runtimes come from, if any. */
  registry?: string;
  /** Those alive now: one that waits for its restart is left out. */
  processes: { name: string; pid: number }[];
}

export interface User {
  uid: number;
  gid: number;
}

/** The running host holds this directory's lock and keeps its record there. A container can have it without the rest. */
export const runningDirectory = (home: string): string => join(home, 'running');
export const recordFile = (home: string): string => join(runningDirectory(home), 'host.json');

/** Clients read the record as `host.json` in the home. */
export async function linkRecord(home: string): Promise<void> {
  await symlink(recordFile(''), join(home, 'host.json')).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
}

/** Creates the home, or closes an existing one to everyone but its owner. */
export async function createHome(home: string, owner = process.getuid?.()): Promise<void> {
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    const { uid, mode } = await stat(home);
    if (uid !== owner || mode & STICKY_BIT) throw new Error('it is shared, or belongs to another user');
    await chmod(home, 0o700);
    await mkdir(runningDirectory(home), { recursive: true });
    await linkRecord(home);
  } catch (error) {
    const message = `${home} cannot be the home: ${messageOf(error)}. Set HARNESS_HOME to a folder of your own.`;
    throw new HarnessError('invalid_settings', message);
  }
}

/** Makes this process the home's one host until it exits. Throws `already_running`. */
export async function claimHome(home: string): Promise<void> {
  // The wait outlasts the moment for which `isUnclaimed` holds the lock.
  const claim = await lock(runningDirectory(home), 'exclusive', 1);
  if (!claim) throw new HarnessError('already_running', `A host already runs in ${home}.`);
  // The listener also keeps the handle from being collected, which would close it.
  process.once('exit', () => void claim.close());
  await removeRecord(home);
}

/** Whether the home has no supervisor, or loses it within the wait. */
export async function isUnclaimed(home: string, wait_seconds = 0): Promise<boolean> {
  // On macOS the host runs in Docker's virtual machine, whose locks do not show outside.
  if (process.platform === 'darwin') return !existsSync(recordFile(home));
  if (!existsSync(runningDirectory(home))) return true;
  const handle = await lock(runningDirectory(home), 'shared', wait_seconds);
  await handle?.close();
  return handle !== undefined;
}

/** Atomic but not flushed: the record means nothing after a power cut. */
export function writeRecord(home: string, record: HostRecord): void {
  const next = `${recordFile(home)}.new`;
  writeFileSync(next, `${JSON.stringify(record, undefined, 2)}\n`, { mode: 0o600 });
  renameSync(next, recordFile(home));
}

export function removeRecord(home: string): Promise<void> {
  return rm(recordFile(home), { force: true });
}

/** The host that runs in a home. The lock decides, since a killed supervisor leaves its record behind. */
export function findHost(home: string): Promise<HostRecord | undefined> {
  // A supervisor holds the lock a little before its first record and after its last.
  return pRetry(
    async () =>
      (await isUnclaimed(home)) ? undefined : (JSON.parse(await readFile(recordFile(home), 'utf8')) as HostRecord),
    { retries: 100, factor: 1, minTimeout: 50 },
  );
}
