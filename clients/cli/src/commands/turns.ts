import type { Client } from '@harness/client';
import type { AskPolicy, Session } from '@harness/contracts';
import { Option, type Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print, wantsJson } from '../output.js';
import { atTerminal } from '../terminal.js';
import { isActive, sessionText } from '../text/session.js';
import { folderOf, positiveNumber, writeCommand, type WriteOptions } from './options.js';

interface RunOptions extends WriteOptions {
  folder?: string;
  agent?: string;
  model?: string;
  profile?: string;
  maxCost?: number;
  ask?: AskPolicy;
  unattended?: boolean;
  detach?: boolean;
}

interface SendOptions extends WriteOptions {
  interrupt?: boolean;
  detach?: boolean;
  wait?: boolean;
}

async function follow(command: Command, client: Client, session: Session, after: number): Promise<void> {
  const { followTurn } = await import('../follow/follow-turn.js');
  await followTurn(command, client, session, after);
}

async function run(task: string, options: RunOptions, command: Command): Promise<void> {
  const { agent, model, profile, maxCost, ask, unattended, requestId: request_id } = options;
  const folder = folderOf(options.folder);
  const client = connect('work');
  const budget = maxCost === undefined ? undefined : { max_cost_usd: maxCost };
  const input = { task, folder, agent, model, profile, budget, ask, unattended, request_id };
  const session = await client.start_session(input);
  if (options.detach) print(command, session, () => sessionText(session));
  else await follow(command, client, session, 0);
}

async function send(session: string, text: string, options: SendOptions, command: Command): Promise<void> {
  const client = connect('work');
  const input = { session, text, interrupt: options.interrupt, request_id: options.requestId };
  if (options.detach || !(options.wait || (atTerminal() && !wantsJson(command)))) {
    const sent = await client.send_message(input);
    return print(command, sent, () => sessionText(sent));
  }
  const before = await client.get_session({ session, lines: 0 });
  // The past matters if it may hold this very turn, or an earlier one that is still open.
  const after = options.requestId !== undefined || isActive(before) ? 0 : before.seq;
  return follow(command, client, await client.send_message(input), after);
}

export function registerTurnCommands(program: Command): void {
  writeCommand(program, 'run <task>', 'start a task on a private draft of a folder, and follow it')
    .option('--folder <dir>', 'the project (default: the working directory)')
    .option('--agent <name>', 'the runtime, such as claude-acp')
    .option('--model <name>', 'PROVIDER/MODEL')
    .option('--profile <name>', 'builder, tester, reviewer, explorer or delegate')
    .option('--max-cost <usd>', 'the most to spend on the model', positiveNumber)
    .addOption(
      new Option('--ask <policy>', 'programs asks about every command and edit').choices(['sensitive', 'programs']),
    )
    .option('--unattended', 'refuse whatever would need a person')
    .option('--detach', 'return at once')
    .action(run);

  writeCommand(program, 'send <session> <text>', 'continue a session; at a terminal, follow the turn')
    .option('--interrupt', 'cancel the current turn and go first')
    .option('--detach', 'return at once')
    .addOption(new Option('--wait', 'follow the turn even with --json or no terminal').conflicts('detach'))
    .action(send);

  for (const [name, operation, description] of [
    ['cancel', 'cancel_turn', 'end the current turn and keep the conversation'],
    ['stop', 'stop_session', 'stop a session and all of its agents'],
  ] as const) {
    writeCommand(program, `${name} <session>`, description).action(
      async (session: string, options: WriteOptions, command: Command) => {
        const result = await connect()[operation]({ session, request_id: options.requestId });
        print(command, result, () => sessionText(result));
      },
    );
  }
}
