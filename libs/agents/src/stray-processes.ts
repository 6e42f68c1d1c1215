import { text } from 'node:stream/consumers';
import type { Sandbox } from '@harness/sandbox';

/** Sets `born` to the clock tick at which a process started. Its name, in brackets, may hold anything. */
const BORN = 'born() { read -r stat < "/proc/$1/stat" && set -- ${stat##*) } && born=${20}; }';

/** A process may fork while the list is being gone through, so it is gone through again. */
const KILL = `for pass in 1 2 3; do for path in /proc/[0-9]*; do
  pid=\${path#/proc/}; [ "$pid" != $$ ] && born "$pid" && [ "$born" -ge "$1" ] && kill -9 "$pid"
done; done`;

async function run(sandbox: Sandbox, script: string, ...args: string[]): Promise<string> {
  const argv = ['bash', '--norc', '-c', `exec 2>/dev/null; ${BORN}; ${script}`, 'bash', ...args];
  const { stdin, stdout } = await sandbox.spawn({ argv, cwd: '/', env: {} });
  stdin.end();
  return text(stdout);
}

/** Marks this moment by the sandbox's own clock, and gives the function that kills every process started since. */
export async function markProcesses(sandbox: Sandbox): Promise<() => Promise<unknown>> {
  const tick = await run(sandbox, 'born $$; printf %s "$born"');
  return () => run(sandbox, KILL, tick);
}
