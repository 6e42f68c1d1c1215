#!/usr/bin/env node
import { failureOf, type Failure } from '@harness/contracts';
import { Command, CommanderError } from 'commander';
import { registerAdminCommands } from './admin/index.js';
import { registerAccessCommands } from './commands/access.js';
import { registerConnectorCommands } from './commands/connectors.js';
import { registerExecCommand } from './commands/exec.js';
import { registerImportCommand } from './commands/import.js';
import { registerInboxCommands } from './commands/inbox.js';
import { registerLibraryCommands } from './commands/library.js';
import { registerMcpCommand } from './commands/mcp.js';
import { registerProposalCommands } from './commands/proposal.js';
import { registerRecoveryCommands } from './commands/recovery.js';
import { registerSessionCommands } from './commands/sessions.js';
import { registerTurnCommands } from './commands/turns.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { print, wantsJson } from './output.js';
import { failureText } from './text/failure.js';

// Subcommands inherit these settings, and an option of the root is taken anywhere on the line.
const program = new Command('harness')
  .description('Hand tasks to coding agents, answer their requests, and apply their patches.')
  .option('--json', 'print one JSON value and nothing else')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({
    outputError: () => {},
    writeErr: (text) => {
      if (!wantsJson(program)) process.stderr.write(text);
    },
  })
  .exitOverride();

registerTurnCommands(program);
registerExecCommand(program);
registerSessionCommands(program);
registerInboxCommands(program);
registerProposalCommands(program);
registerRecoveryCommands(program);
registerAccessCommands(program);
registerImportCommand(program);
registerConnectorCommands(program);
registerLibraryCommands(program);
registerMcpCommand(program);
registerAdminCommands(program);

/** The command line as far as it was understood, such as `harness inbox approve`. */
function commandLine(command: Command): string {
  const next = command.commands.find((child) => child.name() === command.args[0]);
  return next ? `${command.name()} ${commandLine(next)}` : command.name();
}

function usageFailure({ code, message }: CommanderError): Failure {
  const cause = code === 'commander.help' ? 'A command is missing' : message.replace(/^error: |\.$/g, '');
  return { code: 'invalid_input', message: `${cause.replace('\n', ' ')}. See \`${commandLine(program)} --help\`.` };
}

function report(error: unknown): void {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const failure = error instanceof CommanderError ? usageFailure(error) : failureOf(error);
  process.exitCode = exitCodeOf(failure.code);
  if (wantsJson(program)) print(program, { error: failure }, () => '');
  else process.stderr.write(`${failureText(failure)}\n`);
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.stderr.write(`${failureText(failureOf(error))}\n`);
  process.exit(error.code === 'EPIPE' ? undefined : EXIT.failure);
});

program.parseAsync().catch(report);
