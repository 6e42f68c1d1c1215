import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open, type FileHandle } from 'node:fs/promises';

/**
 * Takes the kernel's lock on a file or directory, or resolves to undefined when the wait runs out.
 * The lock lasts until the handle is closed here and in every child that inherited it, so no crash leaves it stale.
 */
export async function lock(
  path: string,
  mode: 'exclusive' | 'shared',
  wait_seconds: number,
): Promise<FileHandle | undefined> {
  const handle = await open(path, 'r');
  const flock = spawn('flock', [`--${mode}`, '--wait', String(wait_seconds), '3'], {
    stdio: ['ignore', 'ignore', 'ignore', handle.fd],
  });
  await once(flock, 'exit');
  if (flock.exitCode === 0) return handle;
  await handle.close();
  return undefined;
}
