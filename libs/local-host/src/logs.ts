import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { HarnessError } from '@harness/contracts';
import { homeOf } from '@harness/platform';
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
export function readLogs(env: NodeJS.ProcessEnv, only?: string): LogLine[] {
  return namesFor(only).flatMap((name) =>
    new LogFile(homeOf(env), name).tail(only ? LINES_OF_ONE : LINES_OF_EACH).map((line) => ({ name, line })),
  );
}

/** Reports each new line, across rotations and restarts, for as long as this process lives. */
export function followLogs(env: NodeJS.ProcessEnv, only: string | undefined, onLine: (line: LogLine) => void): void {
  for (const name of namesFor(only)) {
    const { path } = new LogFile(homeOf(env), name);
    const tail = spawn('tail', ['-F', '--lines=0', `--pid=${process.pid}`, path], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    createInterface(tail.stdout).on('line', (line) => onLine({ name, line }));
  }
}
