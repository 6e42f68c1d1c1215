import { visible } from '@harness/contracts';
import type { BudgetOperation, FileChange, FileDiff, Operation, ToolOperation } from '@harness/contracts';
import { structuredPatch } from 'diff';
import { diffBlocks, type DiffBlock } from './diff-blocks.js';
import { inUnitOf, visibleLine } from './wording.js';

const MAX_EDITED_LINES = 1000;

/** A labelled piece of an operation. Its text is safe to show; `files` are as they came. */
export type OperationPart = { label: string } & (
  | { kind: 'fact' | 'code'; text: string }
  | { kind: 'diff'; blocks: DiffBlock[] }
  | { kind: 'files'; files: FileChange[] }
);

function fact(label: string, text: string): OperationPart {
  return { kind: 'fact', label, text: visibleLine(text) };
}

function diffPart({ path, old_text, new_text }: FileDiff): OperationPart {
  const before = old_text ?? '';
  const marked = (mark: string, text: string): string[] =>
    text.split(/(?<=\n)/).flatMap((line) => (line ? mark + line.replace(/\n$/, '') : []));
  // Comparing two long and unlike texts takes quadratic time, so those show as replaced whole.
  const lines = structuredPatch('', '', before, new_text, '', '', { maxEditLength: MAX_EDITED_LINES })?.hunks.flatMap(
    (hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines],
  ) ?? ['@@ whole text @@', ...marked('-', before), ...marked('+', new_text)];
  const label = `${old_text === null ? 'Write' : 'Edit'} ${visibleLine(path)}`;
  return { kind: 'diff', label, blocks: diffBlocks(lines.join('\n')) };
}

/** The tool's input, less the values that another part shows. */
function argumentParts({ input, command, paths, diffs = [] }: ToolOperation): OperationPart[] {
  const shown = new Set<unknown>([command, ...paths, ...diffs.flatMap((diff) => [diff.old_text ?? '', diff.new_text])]);
  // Without a command or a diff, only the arguments' names say which path plays which part.
  const explained = command !== undefined || diffs.length > 0;
  const rest =
    explained && input instanceof Object && !Array.isArray(input)
      ? Object.fromEntries(Object.entries(input).filter(([, value]) => !shown.has(value)))
      : input;
  const text = JSON.stringify(rest ?? {}, null, 2);
  return text === '{}' ? [] : [{ kind: 'code', label: 'Arguments', text: visible(text) }];
}

function toolParts(operation: ToolOperation): OperationPart[] {
  const { kind, tool, cwd, command, paths, diffs = [], connector } = operation;
  if (connector) {
    const { name, address, method, target } = connector;
    const named = fact('Method', method === target ? method : `${method} (${target})`);
    return [fact('Connector', `${name} (${address})`), named, ...argumentParts(operation)];
  }
  return [
    fact('Tool', tool),
    fact('Directory', cwd),
    ...paths.filter((path) => !diffs.some((diff) => diff.path === path)).map((path) => fact('File', path)),
    ...(command === undefined
      ? []
      : [{ kind: 'code' as const, label: kind === 'program' ? 'Program' : 'Command', text: visible(command) }]),
    ...diffs.map(diffPart),
    ...argumentParts(operation),
  ];
}

function budgetParts({ limit, account, ceiling, used, increase }: BudgetOperation): OperationPart[] {
  return [
    fact('Budget', account.startsWith('day-') ? `All sessions on ${account.slice(4)}` : `Session ${account}`),
    fact('Used', `${inUnitOf(limit, used)} of ${inUnitOf(limit, ceiling)}`),
    fact('Asks for', `${inUnitOf(limit, increase)} more`),
  ];
}

/** All that a person must see before deciding, with nothing cut short. An apply's patch is downloaded apart. */
export function operationParts(operation: Operation): OperationPart[] {
  if (operation.kind === 'budget') return budgetParts(operation);
  if (operation.kind !== 'apply') return toolParts(operation);
  return [
    fact('Folder', operation.folder),
    fact('Proposal', operation.proposal),
    { kind: 'files', label: 'Files', files: operation.files },
  ];
}
