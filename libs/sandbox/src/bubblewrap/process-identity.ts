import { readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { HarnessError } from '@harness/contracts';

const GONE_TIMEOUT_MS = 15_000;
const MAX_POLL_MS = 100;

/** Names one process for good, though its pid may be reused. */
export interface ProcessIdentity {
  pid: number;
  start_ticks: string;
  boot_id: string;
  pid_namespace: string;
}

/** Undefined for a process that has exited, whether or not it has been reaped. */
function startTicks(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' || state === 'X' ? undefined : fields[18];
  } catch (error) {
    if (isGoneError(error)) return undefined;
    throw error;
  }
}

function isGoneError(error: unknown): boolean {
  return ['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '');
}

function here(): Pick<ProcessIdentity, 'boot_id' | 'pid_namespace'> {
  return {
    boot_id: readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(),
    pid_namespace: readlinkSync('/proc/self/ns/pid'),
  };
}

export function identify(pid: number): ProcessIdentity | undefined {
  const start_ticks = startTicks(pid);
  return start_ticks === undefined ? undefined : { pid, start_ticks, ...here() };
}

/**
 * Kills the first process of a pid namespace and waits for it to exit.
 * The kernel lets it exit only after every other process in the namespace has.
 */
export async function endNamespace(init: ProcessIdentity): Promise<void> {
  const { boot_id, pid_namespace } = here();
  if (init.boot_id !== boot_id) return;
  if (init.pid_namespace !== pid_namespace) {
    throw new HarnessError(
      'sandbox_failed',
      'The sandbox was started in another container, so this runner cannot see it. ' +
        'Make sure that container has stopped, then use `harness reconcile --abandon`.',
    );
  }
  const deadline = performance.now() + GONE_TIMEOUT_MS;
  for (let poll_ms = 1; startTicks(init.pid) === init.start_ticks; poll_ms = Math.min(poll_ms * 2, MAX_POLL_MS)) {
    if (performance.now() > deadline) {
      throw new HarnessError(
        'sandbox_failed',
        `The sandbox (pid ${init.pid}) is still there after SIGKILL. Look for a stuck disk or mount, then try again.`,
      );
    }
    try {
      process.kill(init.pid, 'SIGKILL');
    } catch (error) {
      if (!isGoneError(error))
        throw new HarnessError('sandbox_failed', `Could not end the sandbox (pid ${init.pid}). End it as its owner.`);
    }
    await delay(poll_ms);
  }
}
