import { asSchema, jsonSchema, tool, type Tool, type ToolExecutionOptions, type ToolSet } from 'ai';
import type { JsonSchema } from './catalogue.js';
import { wrapTools, type CodeToolOptions, type CodeToolResult, type WrappedTool } from './code-tool.js';
import { Engine } from './engine.js';
import type { HostCall } from './program.js';

const engine = new Engine();

/** Wraps an AI SDK tool set as one tool that takes a program. */
export async function codeTool(
  tools: ToolSet,
  options?: CodeToolOptions,
): Promise<Tool<{ code: string }, CodeToolResult>> {
  const wrapped = wrapTools(engine, await Promise.all(Object.entries(tools).map(adapt)), options);
  return tool({
    description: wrapped.description,
    inputSchema: jsonSchema<{ code: string }>(wrapped.input_schema),
    execute: ({ code }, context) => wrapped.execute(code, context, context.abortSignal),
  });
}

async function adapt([name, each]: [string, Tool]): Promise<WrappedTool<ToolExecutionOptions>> {
  const { execute, needsApproval } = each;
  if (!execute) throw new TypeError(`"${name}" has no execute function. Give it to the model beside the code tool.`);
  const schema = asSchema(each.inputSchema);
  const contextOf = (call: HostCall, outer: ToolExecutionOptions): ToolExecutionOptions => ({
    ...outer,
    toolCallId: `${outer.toolCallId}:${call.index}`,
    abortSignal: call.signal,
  });
  return {
    name,
    description: each.description,
    input_schema: (await schema.jsonSchema) as JsonSchema,
    output_schema: each.outputSchema && ((await asSchema(each.outputSchema).jsonSchema) as JsonSchema),
    async parse(input) {
      const parsed = await schema.validate?.(input);
      if (parsed?.success === false) throw parsed.error;
      return parsed ? parsed.value : input;
    },
    needsApproval:
      typeof needsApproval === 'function'
        ? (input, call, outer) => needsApproval(input, contextOf(call, outer))
        : needsApproval,
    async execute(input, call, outer) {
      let output = await execute(input, contextOf(call, outer));
      // A tool that streams gives its result last.
      if (Symbol.asyncIterator in Object(output)) for await (const part of output) output = part;
      return output;
    },
  };
}
