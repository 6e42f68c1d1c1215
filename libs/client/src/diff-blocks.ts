import { visible } from '@harness/contracts';

/** Neighbouring lines of one kind, safe to show. */
export interface DiffBlock {
  kind: 'header' | 'hunk' | 'added' | 'removed' | 'context';
  text: string;
}

function kindOf(line: string, previous: DiffBlock['kind']): DiffBlock['kind'] {
  if (line.startsWith('@@')) return 'hunk';
  // Only its place tells a header's `--- a/file` from a removed line that starts with two dashes.
  if (previous === 'header' || line.startsWith('diff ')) return 'header';
  if (line.startsWith('+')) return 'added';
  return line.startsWith('-') ? 'removed' : 'context';
}

/** Splits a unified diff for colouring. No line is left out. */
export function diffBlocks(diff: string): DiffBlock[] {
  const blocks: DiffBlock[] = [];
  if (diff === '') return blocks;
  for (const line of visible(diff).replace(/\n$/, '').split('\n')) {
    const last = blocks.at(-1);
    const kind = kindOf(line, last?.kind ?? 'header');
    if (last?.kind === kind) last.text += `\n${line}`;
    else blocks.push({ kind, text: line });
  }
  return blocks;
}
