import { resolve } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ToolKind, ToolOperation } from '@harness/contracts';

const KINDS: Record<string, ToolKind> = {
  read: 'read',
  search: 'read',
  edit: 'edit',
  delete: 'delete',
  execute: 'command',
};

/** The inputs by which a tool names files. A search's `glob` can single one out as well as its `path` can. */
const PATH_INPUTS = ['file_path', 'path'];

/** An update carries only what changed. */
export function mergeCall(call: ToolCallUpdate, update: ToolCallUpdate): ToolCallUpdate {
  return {
    ...call,
    ...Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null && value !== undefined)),
  };
}

function inputText(call: ToolCallUpdate, key: string): string | undefined {
  const value = (call.rawInput as Record<string, unknown> | undefined)?.[key];
  return typeof value === 'string' ? value : undefined;
}

function pathsOf(call: ToolCallUpdate, cwd: string): string[] {
  const glob = inputText(call, 'glob');
  const named = [
    ...PATH_INPUTS.flatMap((key) => inputText(call, key) ?? []),
    ...(glob ? [resolve(cwd, inputText(call, 'path') ?? '', glob)] : []),
    ...(call.locations ?? []).map(({ path }) => path),
    ...(call.content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : [])),
  ];
  return [...new Set(named.map((path) => resolve(cwd, path)))];
}

export function operationOf(call: ToolCallUpdate, cwd: string): ToolOperation {
  const kind = KINDS[call.kind ?? 'other'] ?? 'other';
  const base = { kind, tool: call.name ?? call.kind ?? 'other', cwd, input: call.rawInput ?? {} };
  if (kind === 'command') {
    const command = inputText(call, 'command') ?? call.title ?? '';
    return { ...base, cwd: resolve(cwd, inputText(call, 'cwd') ?? ''), command, paths: [] };
  }
  const diffs = (call.content ?? []).flatMap((part) =>
    part.type === 'diff'
      ? { path: resolve(cwd, part.path), old_text: part.oldText ?? null, new_text: part.newText }
      : [],
  );
  return { ...base, paths: pathsOf(call, cwd), ...(diffs.length > 0 && { diffs }) };
}

export function outputOf(call: ToolCallUpdate): string | undefined {
  if (typeof call.rawOutput === 'string') return call.rawOutput;
  const texts = (call.content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  return texts.join('\n') || undefined;
}
