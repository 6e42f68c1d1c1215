import { visibleLine } from '@harness/client';
import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print, wantsJson } from '../output.js';
import { fileCount, patchText, proposalText } from '../text/proposal.js';
import { shortId } from '../text/style.js';
import { writeCommand, type WriteOptions } from './options.js';

const DIGEST = ['--digest <digest>', 'fail unless the proposal has this digest'] as const;

async function show(id: string, options: { digest?: string }, command: Command): Promise<void> {
  const client = connect();
  const { session, proposal } = await client.read_proposal({ session: id });
  // The digest ties the patch to the list of files, even if a turn ends between the two reads.
  const patch = Buffer.from(await client.downloadPatch({ session, digest: options.digest ?? proposal.digest }));

  if (!wantsJson(command) && !process.stdout.isTTY) {
    process.stderr.write(`${proposalText(proposal)}\n`);
    process.stdout.write(patch);
    return;
  }
  const text = patch.toString();
  const exact = Buffer.from(text).equals(patch) ? {} : { patch_base64: patch.toString('base64') };
  const apply = `Apply exactly this with:\n  harness proposal apply ${shortId(session)} --digest ${proposal.digest}`;
  print(command, { session, ...proposal, patch: text, ...exact }, () =>
    [proposalText(proposal), patchText(text), ...(proposal.status === 'open' ? [apply] : [])].join('\n\n'),
  );
}

export function registerProposalCommands(program: Command): void {
  const group = program.command('proposal').description("read and apply a session's changes");

  group
    .command('show <session>')
    .description('show the files and the patch; piped, the output is the exact patch')
    .option(...DIGEST)
    .action(show);

  for (const [name, done, description] of [
    ['apply', 'Applied', 'write the changes to your folder, or nothing if they conflict'],
    ['reject', 'Rejected', 'turn the changes down'],
    ['revert', 'Reverted', 'take applied changes out of your folder again'],
  ] as const) {
    writeCommand(group, `${name} <session>`, description)
      .option(...DIGEST)
      .action(async (session: string, options: WriteOptions & { digest?: string }, command: Command) => {
        const input = { session, digest: options.digest, request_id: options.requestId };
        const result = await connect('decision')[`${name}_proposal`](input);
        const place = result.folder ? ` in ${visibleLine(result.folder)}` : '';
        print(command, result, () =>
          proposalText(result.proposal, `${done} the changes to ${fileCount(result.proposal)}${place}`),
        );
      });
  }
}
