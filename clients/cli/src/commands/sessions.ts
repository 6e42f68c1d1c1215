import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print } from '../output.js';
import { sessionsText, spendText } from '../text/lists.js';
import { wholeNumber } from './options.js';

export function registerSessionCommands(program: Command): void {
  program
    .command('sessions')
    .description('list sessions, newest first')
    .option('--all', "include stopped sessions and sub-agents' sessions")
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action(async ({ all, cursor }: { all?: boolean; cursor?: string }, command: Command) => {
      const page = await connect().list_sessions({ all, cursor });
      print(command, page, () => sessionsText(page, all === true));
    });

  program
    .command('events <session>')
    .description('show what happened in a session')
    .option('--follow', 'go on until the session has nothing more to do')
    .option('--after <seq>', 'skip the events up to this one', wholeNumber)
    .action(async (session: string, options: { follow?: boolean; after?: number }, command: Command) => {
      const { showEvents } = await import('../follow/show-events.js');
      await showEvents(command, connect(), { session, ...options });
    });

  program
    .command('spend')
    .description('show what was spent, by day and by session')
    .action(async (_: unknown, command: Command) => {
      const spend = await connect().get_spend({});
      print(command, spend, () => spendText(spend));
    });
}
