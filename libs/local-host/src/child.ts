import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { HarnessError, visible } from '@harness/contracts';
import type { LogFile } from './log-file.js';

const TAIL_LINES = 15;

export interface ChildOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  log: LogFile;
  /** What the kernel sends the child when this process dies. Default: SIGKILL. */
  orphan_signal?: NodeJS.Signals;
  /** The child's descriptor 3. */
  channel?: 'ipc' | number;
}

/** Starts a process that cannot outlive this one. What it leaves in its process group ends with it. */
export async function startChild(command: string[], options: ChildOptions): Promise<ChildProcess> {
  const { log, orphan_signal = 'SIGKILL', channel = 'ignore', ...rest } = options;
  const child = spawn('setpriv', ['--pdeathsig', orphan_signal, '--', ...command], {
    ...rest,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', channel],
  });
  await once(child, 'spawn');
  for (const output of [child.stdout, child.stderr]) output?.on('data', (chunk: Buffer) => log.append(chunk));
  child.once('exit', () => {
    try {
      process.kill(-Number(child.pid), 'SIGKILL');
    } catch {
      // The group is empty, as it should be.
    }
  });
  return child;
}

/** An error that ends with the last lines of the log that explains it. */
export function loggedFailure(summary: string, log: LogFile): HarnessError {
  const tail = visible(log.tail(TAIL_LINES).join('\n'));
  return new HarnessError('unavailable', `${summary} The end of ${log.path}:\n${tail}`);
}

/** Runs a child to its end. Throws unless it exits with 0. */
export async function runChild(title: string, command: string[], options: ChildOptions): Promise<void> {
  const child = await startChild(command, options);
  await once(child, 'close');
  if (child.exitCode !== 0) throw loggedFailure(`${title} failed.`, options.log);
}
