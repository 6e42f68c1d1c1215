import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { failureOf, HarnessError, messageOf, visible, type Output } from '@harness/contracts';
import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { EXIT } from '../exit-codes.js';
import { print } from '../output.js';
import { failureText } from '../text/failure.js';
import { folderOf, writeCommand, type WriteOptions } from './options.js';

type Exec = Output<'exec_program'>;

/** How often a program that waits for a person is looked at. */
const POLL_MS = 500;

const EXIT_BY_STATUS: Partial<Record<Exec['status'], number>> = {
  failed: EXIT.turn_failed,
  interrupted: EXIT.outcome_unknown,
  stopped: EXIT.cancelled,
};

interface ExecOptions extends WriteOptions {
  folder?: string;
  profile?: string;
  unattended?: boolean;
}

function execText({ session, status, result, logs, error, proposal }: Exec): string {
  const value = typeof result === 'string' ? result : JSON.stringify(result, null, 2);
  const outcome = error ? failureText(error) : visible(status === 'idle' ? value : `The program was ${status}.`);
  const changes = proposal ? [`It changed files in its draft. See them with: harness proposal show ${session}`] : [];
  return [...logs.map(visible), outcome, ...changes].join('\n');
}

async function exec(file: string, options: ExecOptions, command: Command): Promise<void> {
  const { folder, profile, unattended, requestId: request_id = randomUUID() } = options;
  const code = await (file === '-' ? text(process.stdin) : readFile(resolve(file), 'utf8')).catch((error: unknown) => {
    throw new HarnessError('invalid_input', `Could not read the program: ${messageOf(error)}. Check its path.`);
  });
  const client = connect('work');
  // With one request id, each repeat only looks at the same program.
  const look = (wait_seconds?: number): Promise<Exec> =>
    client.exec_program({ code, folder: folderOf(folder), profile, unattended, wait_seconds, request_id });
  process.once('SIGINT', () => {
    console.error('Cancelling the program. Press Ctrl-C again to leave without waiting.');
    look(0)
      .then(({ session }) => client.cancel_turn({ session }))
      .catch((error: unknown) => console.error(failureText(failureOf(error))));
  });
  let told: string | undefined;
  let state = await look();
  for (; ['queued', 'running', 'waiting'].includes(state.status); state = await look()) {
    if (!state.waiting) continue;
    if (told !== state.waiting.url) console.error(`Waiting for a person to answer in the inbox: ${state.waiting.url}`);
    told = state.waiting.url;
    await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
  print(command, state, () => execText(state));
  process.exitCode = EXIT_BY_STATUS[state.status] ?? (state.error ? EXIT.cancelled : EXIT.ok);
}

export function registerExecCommand(program: Command): void {
  writeCommand(program, 'exec <file>', 'run a Code Mode program with no model; - reads standard input')
    .option('--folder <dir>', 'the project (default: the working directory)')
    .option('--profile <name>', 'builder, tester, reviewer, explorer or delegate')
    .option('--unattended', 'refuse whatever would need a person')
    .action(exec);
}
