import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { HarnessError } from '@harness/contracts';
import { KeyedMutex } from '@harness/platform';
import { start } from './program.js';

const WAIT_SECONDS = 600;
const DARWIN_O_EXLOCK = 0x20;
const queues = new KeyedMutex();

/** Runs the job under a lock that other processes respect, and that the kernel frees if this one dies. */
export function withLock<Result>(path: string, job: () => Promise<Result>): Promise<Result> {
  return queues.run(path, async () => {
    const darwin = process.platform === 'darwin';
    const file = await open(path, constants.O_RDWR | constants.O_CREAT | (darwin ? DARWIN_O_EXLOCK : 0), 0o600);
    try {
      if (!darwin) await flock(file.fd);
      return await job();
    } finally {
      await file.close();
    }
  });
}

/** The lock belongs to the open file, so it outlasts the program that took it. */
async function flock(fd: number): Promise<void> {
  const { code } = await start('flock', ['-w', String(WAIT_SECONDS), '3'], {
    stdio: ['ignore', 'ignore', 'pipe', fd],
    accepts: (exit) => exit === 1,
  }).outcome;
  if (code !== 0) throw new HarnessError('unavailable', 'Another runner is busy with this folder. Try again later.');
}
