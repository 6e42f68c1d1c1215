import { rollBack, rollbackOrder } from '@harness/code-mode';
import { HarnessError } from '@harness/contracts';
import { z } from 'zod';
import { defineTool, type HostTool } from '../tools/host-tool.js';
import type { Memory } from './memory.js';

const result = z.object({
  index: z.number(),
  path: z.string(),
  status: z.enum(['undone', 'failed', 'no_inverse', 'unknown']),
  message: z.string().optional(),
});

/** Undoes an earlier program's calls through the inverses of `tools`. A call that is undone stays so. */
export function rollbackTool(memory: Memory, tools: HostTool[]): HostTool {
  const toolAt = (path: string): HostTool | undefined => tools.find((tool) => tool.path === path);
  return defineTool({
    name: 'rollback',
    path: 'programs.rollback',
    parameters: ['program'],
    kind: 'edit',
    effect: 'once',
    description:
      'Undoes the calls of an earlier program, newest first: by default the one just before this. ' +
      'File writes, edits and removals can be undone. Commands cannot.',
    input: { program: z.number().int().min(1).optional() },
    output: z.array(result),
    async plan(given) {
      const current = memory.conversation.program?.number ?? 1;
      const { program = current - 1 } = given;
      if (program < 1 || program >= current) {
        throw new HarnessError('invalid_input', `This is program ${current}. Only an earlier one can be rolled back.`);
      }
      const { journal, notes } = await memory.logOf(program);
      const undoable = rollbackOrder(journal).filter(({ path }) => toolAt(path)?.inverse);
      return {
        paths: [...new Set(undoable.flatMap(({ index }) => notes[index]?.item?.operation.paths ?? []))],
        facts: { replaces_file: true },
        async execute(context) {
          return rollBack(journal, ({ index, path, input }, value) => {
            const tool = toolAt(path);
            if (!tool?.inverse) return undefined;
            return async () => {
              if (notes[index]?.rolled_back) return;
              context.signal.throwIfAborted();
              const call = { input, result: value, undo: notes[index]?.undo };
              await tool.inverse!(call, { ...context, idempotency_key: `${context.idempotency_key}:${index}` });
              await memory.append(program, { journal: [], notes: { [index]: { rolled_back: true } } });
            };
          });
        },
      };
    },
  });
}
