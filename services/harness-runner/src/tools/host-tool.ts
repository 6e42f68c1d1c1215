import type { ToolDefinition } from '@harness/agents';
import { HarnessError, type ToolKind, type ToolOperation } from '@harness/contracts';
import { z } from 'zod';
import type { DraftView } from './draft-view.js';

/** A call that is valid and has had no effect yet. */
export interface PlannedCall extends Pick<ToolOperation, 'paths' | 'diffs' | 'command'> {
  replaces_file?: boolean;
  /** Gives the text for the model. */
  execute(): Promise<string>;
}

/** A tool that the host itself runs. What `plan` and `execute` throw is shown to the model. */
export interface HostTool extends ToolDefinition {
  kind: ToolKind;
  /** Runs before the policy has spoken, so it changes nothing, and its errors tell nothing of a file's content. */
  plan(input: unknown, draft: DraftView): Promise<PlannedCall>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: {
  name: string;
  kind: ToolKind;
  description: string;
  input: Shape;
  plan(input: z.output<z.ZodObject<Shape>>, draft: DraftView): Promise<PlannedCall>;
}): HostTool {
  const { name, kind, description } = tool;
  const schema = z.strictObject(tool.input);
  const { $schema: _dialect, ...input_schema } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    kind,
    description,
    input_schema,
    async plan(input, draft) {
      const { data, error } = schema.safeParse(input);
      if (error) throw new HarnessError('invalid_input', `Correct the input of ${name}.\n${z.prettifyError(error)}`);
      return tool.plan(data, draft);
    },
  };
}
