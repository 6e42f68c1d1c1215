import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { packagePath } from '@harness/platform';
import type { TestHost } from './host.js';
import { variablesOf } from './processes.js';

/** A second process of one of the host's services, on the same Postgres and NATS. */
export async function startReplica(
  host: TestHost,
  name: string,
  variables = {},
): Promise<{ stop(): Promise<unknown> }> {
  const { NODE_CHANNEL_FD: _supervisors, ...inherited } = variablesOf(host.pidOf(name));
  const child = spawn(process.execPath, [packagePath(`dist/${name}.js`)], {
    env: { ...inherited, ...variables },
    // With a channel, it ends when the test's process does.
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const exited = once(child, 'exit');
  let log = '';
  await new Promise<void>((ready, failed) => {
    child.stderr?.on('data', (chunk) => (log += String(chunk)).includes('"msg":"ready"') && ready());
    void exited.then(() => failed(new Error(log)));
  });
  return { stop: () => (child.kill(), exited) };
}
