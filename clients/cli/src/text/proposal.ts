import { diffBlocks, plural, visibleLine, type DiffBlock } from '@harness/client';
import type { FileChange, Proposal } from '@harness/contracts';
import { paint, type Style } from './style.js';

const CHANGE_STYLES = { added: 'green', modified: 'yellow', deleted: 'red' } as const;
const BLOCK_STYLES: Record<DiffBlock['kind'], Style> = {
  header: 'bold',
  hunk: 'cyan',
  added: 'green',
  removed: 'red',
  context: 'reset',
};

export function fileCount({ files, file_count }: Pick<Proposal, 'files' | 'file_count'>): string {
  return plural(file_count ?? files.length, 'file');
}

export function fileLines(files: FileChange[]): string[] {
  return files.flatMap(({ path, change, warning }) => [
    `${paint(CHANGE_STYLES[change], change.padEnd(8))}  ${visibleLine(path)}`,
    ...(warning ? [paint('yellow', `          Warning: ${visibleLine(warning)}`)] : []),
  ]);
}

export function proposalText(
  proposal: Proposal,
  heading = `Proposal (${proposal.status}): ${fileCount(proposal)}`,
): string {
  const { files, file_count = files.length, left_out = [], partial } = proposal;
  const lines = [
    ...(partial ? [paint('yellow', 'Partial: the turn that made it did not finish.')] : []),
    ...fileLines(files),
    ...(file_count > files.length ? [`and ${file_count - files.length} more`] : []),
    ...left_out.map(({ path, reason }) => paint('dim', visibleLine(`left out  ${path} (${reason})`))),
  ];
  return [paint('bold', heading), ...lines].join('\n  ');
}

/** Each line is styled by itself, so that a margin can go before it. */
export function blocksText(blocks: DiffBlock[]): string {
  return blocks.flatMap(({ kind, text }) => text.split('\n').map((line) => paint(BLOCK_STYLES[kind], line))).join('\n');
}

export function patchText(patch: string): string {
  return blocksText(diffBlocks(patch));
}
