import { packagePath } from '@harness/platform';
import { runChild, startChild } from './child.js';
import { LogFile } from './log-file.js';
import type { Program } from './supervised.js';

export const SERVICE_NAMES = ['gateway', 'session', 'approval', 'budget', 'harness-runner'];
export const PROCESS_NAMES = [...SERVICE_NAMES, 'postgres', 'nats'];

/** V8's default young generation would keep tens of megabytes in each idle service. */
const NODE_FLAGS = ['--max-semi-space-size=2'];

export function serviceProgram(name: string, home: string, env: NodeJS.ProcessEnv): Program {
  const log = new LogFile(home, name);
  const command = [process.execPath, ...NODE_FLAGS, packagePath('dist', `${name}.js`)];
  return {
    name,
    log,
    stop_signal: 'SIGTERM',
    // The runner has sandboxes to end and drafts to save.
    stop_timeout_ms: name === 'harness-runner' ? 20_000 : 5_000,
    launch: () => startChild(command, { log, env, cwd: home, channel: 'ipc' }),
  };
}

export function migrate(home: string, env: NodeJS.ProcessEnv): Promise<void> {
  const command = [process.execPath, packagePath('dist/migrate.js')];
  return runChild('Updating the database', command, { log: new LogFile(home, 'migrate'), env, cwd: home });
}
