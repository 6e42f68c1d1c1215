import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { HarnessError } from '@harness/contracts';
import { homeOf } from '@harness/platform';
import { composeLogArguments, docker } from './compose/compose-host.js';
import { findHost } from './home.js';
import { LogFile } from './log-file.js';
import { PROCESS_NAMES } from './services.js';

const LOG_NAMES = ['supervisor', 'migrate', ...PROCESS_NAMES];
const LINES_OF_ONE = 200;
const LINES_OF_EACH = 20;

export interface LogLine {
  name: string;
  line: string;
}

function namesFor(name: string | undefined): string[] {
  if (name === undefined) return LOG_NAMES;
  if (LOG_NAMES.includes(name)) return [name];
  throw new HarnessError('invalid_input', `There is no log named ${name}. Choose from: ${LOG_NAMES.join(', ')}.`);
}

/** The last lines of one log, or of each. */
export async function readLogs(env: NodeJS.ProcessEnv, only?: string): Promise<LogLine[]> {
  const home = homeOf(env);
  const project = (await findHost(home))?.compose_project;
  const count = only ? LINES_OF_ONE : LINES_OF_EACH;
  const tail = async (name: string): Promise<LogLine[]> => {
    const lines = project
      ? (await docker(composeLogArguments(project, name, count), env)).split('\n').filter(Boolean)
      : new LogFile(home, name).tail(count);
    return lines.map((line) => ({ name, line }));
  };
  return (await Promise.all(namesFor(only).map(tail))).flat();
}

/** Reports each new line, across rotations and restarts, for as long as this process lives. */
export async function followLogs(
  env: NodeJS.ProcessEnv,
  only: string | undefined,
  onLine: (line: LogLine) => void,
): Promise<void> {
  const home = homeOf(env);
  const project = (await findHost(home))?.compose_project;
  for (const name of namesFor(only)) {
    const [program, args] = project
      ? ['docker', [...composeLogArguments(project, name, 0), '--follow']]
      : ['tail', ['-F', '--lines=0', `--pid=${process.pid}`, new LogFile(home, name).path]];
    const tail = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
    createInterface(tail.stdout).on('line', (line) => onLine({ name, line }));
  }
}
