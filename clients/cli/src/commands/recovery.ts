import { visibleLine } from '@harness/client';
import type { Output } from '@harness/contracts';
import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print } from '../output.js';
import { sessionText } from '../text/session.js';
import { paint } from '../text/style.js';
import { writeCommand, type WriteOptions } from './options.js';

function recordText({ kind, id, session, findings, next_step }: Output<'inspect'>): string {
  return [
    paint('bold', `${kind} ${visibleLine(id)}`),
    ...(session ? [`${visibleLine(session.title)} (${session.status})`] : []),
    ...findings.map((finding) => `  - ${visibleLine(finding)}`),
    ...(next_step ? [`\nNext: ${visibleLine(next_step)}`] : []),
  ].join('\n');
}

export function registerRecoveryCommands(program: Command): void {
  program
    .command('inspect <id>')
    .description('say what is known of a session, run, approval or request id')
    .action(async (id: string, _: unknown, command: Command) => {
      const record = await connect().inspect({ id });
      print(command, record, () => recordText(record));
    });

  writeCommand(program, 'reconcile <session>', 'settle an interrupted run, so that its session can go on')
    .requiredOption('--run-id <run>', 'the run, as `harness inspect` names it')
    .option('--abandon', 'give the run up without confirming that its sandbox is gone')
    .action(async (session: string, options: WriteOptions & { runId: string; abandon?: boolean }, command: Command) => {
      const { runId: run_id, abandon, requestId: request_id } = options;
      const result = await connect(abandon ? 'decision' : 'routine').reconcile({
        session,
        run_id,
        abandon,
        request_id,
      });
      print(command, result, () => sessionText(result));
    });
}
