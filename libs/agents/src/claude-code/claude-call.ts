import { resolve } from 'node:path';
import type { FileDiff, ToolOperation } from '@harness/contracts';
import { summarize } from '@harness/policy';
import type { CallDescription } from '../agent-turn.js';
import type { AgentOptions } from '../agent.js';
import type { Block, ToolUse } from './messages.js';

export function describeCall({ name, input }: ToolUse, { runtime, cwd }: AgentOptions): CallDescription {
  const text = (key: string): string | undefined => (typeof input[key] === 'string' ? input[key] : undefined);
  const kind = (Object.hasOwn(runtime.tools, name) && runtime.tools[name]) || 'other';
  const named = text('file_path') ?? text('path');
  const path = resolve(cwd, named ?? '');
  // A search's `glob` can single out a file as well as its `path` can.
  const glob = text('glob');
  const paths = [...(named ? [path] : []), ...(glob ? [resolve(path, glob)] : [])];
  const new_text = text('content') ?? text('new_string');
  const diffs: FileDiff[] = new_text === undefined ? [] : [{ path, old_text: text('old_string') ?? null, new_text }];

  const operation: ToolOperation = {
    kind,
    tool: name,
    cwd,
    paths,
    input,
    ...(kind === 'command' && { command: text('command') ?? '' }),
    ...(kind === 'edit' && { diffs }),
  };
  return { title: summarize(operation), operation };
}

export function textOf(content: string | Block[] = ''): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}
