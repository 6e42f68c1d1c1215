import {
  convertSchemaToJsonSchema,
  validateWithStandardSchema,
  type Tool,
  type ToolExecutionContext,
} from '@tanstack/ai';
import type { JsonSchema } from './catalogue.js';
import { wrapTools, type CodeToolOptions, type WrappedTool } from './code-tool.js';
import { Engine } from './engine.js';

type Context = ToolExecutionContext | undefined;

const engine = new Engine();

/** Wraps TanStack AI server tools as one tool, `execute`, that takes a program. */
export function codeTool(tools: readonly Tool[], options?: CodeToolOptions): Tool {
  const wrapped = wrapTools(engine, tools.map(adapt), options);
  return {
    name: 'execute',
    description: wrapped.description,
    inputSchema: wrapped.input_schema,
    execute: ({ code }: { code: string }, context) => wrapped.execute(code, context, context?.abortSignal),
  };
}

function adapt({ name, description, inputSchema, outputSchema, needsApproval, execute }: Tool): WrappedTool<Context> {
  if (!execute) throw new TypeError(`"${name}" has no server function. Give it to the model beside the code tool.`);
  return {
    name,
    description,
    input_schema: (convertSchemaToJsonSchema(inputSchema) ?? {}) as JsonSchema,
    output_schema: convertSchemaToJsonSchema(outputSchema, { io: 'output' }) as JsonSchema | undefined,
    async parse(input) {
      const parsed = await validateWithStandardSchema(inputSchema, input);
      if (!parsed.success) throw new TypeError(parsed.issues.map(({ message }) => message).join(' '));
      return parsed.data;
    },
    needsApproval,
    execute: (input, call, outer) => execute(input, outer && { ...outer, abortSignal: call.signal }),
  };
}
