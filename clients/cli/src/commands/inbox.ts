import { HarnessError, type Approval } from '@harness/contracts';
import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print, wantsJson } from '../output.js';
import { decisionText } from '../text/decision.js';
import { approvalsText } from '../text/lists.js';
import { positiveNumber, writeCommand, type WriteOptions } from './options.js';

interface DecisionOptions extends WriteOptions {
  digest?: string;
  amount?: number;
  reason?: string;
}

const DIGEST = ['--digest <digest>', 'decide only if the operation has this digest'] as const;

function pick(approvals: Approval[], id: string): Approval {
  const [match, another] = approvals.filter((approval) => id !== '' && approval.id.startsWith(id));
  if (!match) throw new HarnessError('not_found', `No request has the id "${id}". See \`harness inbox list --all\`.`);
  if (another) throw new HarnessError('ambiguous_id', `Several requests start with "${id}". Give more of the id.`);
  return match;
}

async function show(id: string, _: unknown, command: Command): Promise<void> {
  const client = connect();
  const approval = pick((await client.list_approvals({ all: true })).approvals, id);
  if (wantsJson(command)) return print(command, approval, () => '');
  const { approvalText } = await import('../text/approval.js');
  const next =
    approval.status === 'pending'
      ? `Answer with \`harness inbox approve ${approval.id}\` or \`harness inbox deny ${approval.id}\`.`
      : decisionText(approval);
  const text = await approvalText(client, approval);
  print(command, approval, () => `${text}\n\n${next}`);
}

export function registerInboxCommands(program: Command): void {
  const inbox = program.command('inbox').description("read and answer agents' requests");

  inbox
    .command('list')
    .description('list the requests that wait')
    .option('--all', 'include the latest past decisions')
    .action(async ({ all }: { all?: boolean }, command: Command) => {
      const result = await connect().list_approvals({ all });
      print(command, result, () => approvalsText(result.approvals));
    });

  inbox.command('show <id>').description("show a request's whole operation").action(show);

  writeCommand(inbox, 'approve <id>', 'let one operation go ahead, once')
    .option('--amount <amount>', "what to add to a budget, in its limit's unit", positiveNumber)
    .option(...DIGEST)
    .action(async (approval: string, { digest, amount, requestId }: DecisionOptions, command: Command) => {
      const decided = await connect('decision').approve({ approval, digest, amount, request_id: requestId });
      print(command, decided, () => decisionText(decided));
    });

  writeCommand(inbox, 'deny <id>', 'refuse a request')
    .option('--reason <text>', 'what to tell the agent')
    .option(...DIGEST)
    .action(async (approval: string, { digest, reason, requestId }: DecisionOptions, command: Command) => {
      const decided = await connect('decision').deny({ approval, digest, reason, request_id: requestId });
      print(command, decided, () => decisionText(decided));
    });
}
