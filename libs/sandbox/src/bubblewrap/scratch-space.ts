import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { SANDBOX_HOME } from '../layout.js';

const HELP_TIMEOUT_MS = 10_000;

/** Each folder that lives in memory, and the share of the sandbox's memory that it may fill. */
const SHARES = { '/tmp': 1 / 2, '/var/tmp': 1 / 8, '/dev/shm': 1 / 8, [SANDBOX_HOME]: 1 / 8 };

/** Bubblewrap has `--size` from version 0.7. */
export async function canBoundScratch(bwrap: string): Promise<boolean> {
  const help = await promisify(execFile)(bwrap, ['--help'], { timeout: HELP_TIMEOUT_MS }).catch(() => undefined);
  return help?.stdout.includes('--size') ?? false;
}

/** Bubblewrap's arguments for those folders. With no memory figure they are unbounded. */
export function scratchArguments(memory_megabytes: number | undefined): string[] {
  return Object.entries(SHARES).flatMap(([path, share]) => [
    ...(memory_megabytes === undefined ? [] : ['--size', String(memory_megabytes * 2 ** 20 * share)]),
    '--tmpfs',
    path,
  ]);
}
