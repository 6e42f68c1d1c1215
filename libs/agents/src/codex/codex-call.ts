import type { FileDiff, ToolOperation } from '@harness/contracts';
import { summarize } from '@harness/policy';
import { parsePatch } from 'diff';
import { split } from 'shlex';
import type { CallDescription } from '../agent-turn.js';
import type * as Codex from './protocol.generated.js';

function described(operation: ToolOperation): CallDescription {
  return { title: summarize(operation), operation };
}

/** Codex reports a command as the shell line that runs it. People read the script in it, as for any other agent. */
export function describeCommand(line: string, cwd: string): CallDescription {
  const [, , script, ...more] = /^(\/usr)?\/bin\/bash -c /.test(line) ? split(line) : [];
  const command = script !== undefined && more.length === 0 ? script : line;
  return described({ kind: 'command', tool: 'exec_command', cwd, command, paths: [], input: { command: line } });
}

function diffsOf({ path, kind, diff }: Codex.FileUpdateChange): FileDiff[] {
  if (kind.type === 'delete') return [];
  if (kind.type === 'add') return [{ path, old_text: null, new_text: diff }];
  const hunks = parsePatch(diff.replace(/\n\nMoved to: .*$/, '')).flatMap((file) => file.hunks);
  return hunks.map(({ lines }) => {
    const side = (mark: string): string =>
      lines.flatMap((line) => (line[0] === mark || line[0] === ' ' ? `${line.slice(1)}\n` : [])).join('');
    return { path: kind.move_path ?? path, old_text: side('-'), new_text: side('+') };
  });
}

/** One patch can change many files. If it takes any away from its path, it counts as a deletion. */
export function describePatch(changes: Codex.FileUpdateChange[], cwd: string): CallDescription {
  const movedTo = changes.flatMap(({ kind }) => (kind.type === 'update' && kind.move_path) || []);
  const deletes = movedTo.length > 0 || changes.some(({ kind }) => kind.type === 'delete');
  return described({
    kind: deletes ? 'delete' : 'edit',
    tool: 'apply_patch',
    cwd,
    paths: [...changes.map(({ path }) => path), ...movedTo],
    input: { changes },
    diffs: changes.flatMap(diffsOf),
  });
}
