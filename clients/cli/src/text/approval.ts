import { operationParts, visibleLine, type Client, type OperationPart } from '@harness/client';
import type { Approval } from '@harness/contracts';
import { blocksText, fileLines, patchText } from './proposal.js';
import { indent, paint, shortId } from './style.js';

function factText(label: string, text: string): string {
  return `${paint('dim', label.padEnd(10))} ${text}`;
}

/** The margin keeps the operation's own text from passing for one of our labels. */
function quoted(label: string, text: string): string {
  return `${paint('dim', label)}\n${indent(text, paint('dim', '  │ '))}`;
}

function partText(part: OperationPart): string {
  switch (part.kind) {
    case 'fact':
      return factText(part.label, part.text);
    case 'code':
      return quoted(part.label, part.text);
    case 'diff':
      return quoted(part.label, blocksText(part.blocks));
    case 'files':
      return quoted(part.label, fileLines(part.files).join('\n'));
  }
}

/** Who asks, why, and the whole operation, with the patch of an apply that waits. */
export async function approvalText(client: Pick<Client, 'downloadPatch'>, approval: Approval): Promise<string> {
  const { id, session, agent, title, reason, operation, digest, status } = approval;
  const lines = [
    paint(['bold', 'yellow'], `Request ${shortId(id)}: ${visibleLine(reason)}`),
    factText('From', visibleLine(`${agent} in session ${shortId(session)}, "${title}"`)),
    factText('Digest', digest),
    ...operationParts(operation).map(partText),
  ];
  if (operation.kind === 'apply' && status === 'pending') {
    const patch = await client.downloadPatch({ session, digest: operation.proposal });
    lines.push(quoted('Patch', patchText(new TextDecoder().decode(patch))));
  }
  return lines.join('\n');
}
