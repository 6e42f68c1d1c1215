import { z } from 'zod';

export const toolKind = z.enum(['read', 'edit', 'delete', 'command', 'connector', 'program', 'other']);
export type ToolKind = z.infer<typeof toolKind>;

export const fileDiff = z.object({ path: z.string(), old_text: z.string().nullable(), new_text: z.string() });
export type FileDiff = z.infer<typeof fileDiff>;

/** Something that an agent wants to do, whole and in the same form for every runtime. */
export const toolOperation = z.object({
  kind: toolKind,
  /** The agent's own name for the tool. */
  tool: z.string(),
  cwd: z.string(),
  command: z.string().optional(),
  /** The files that the call names. A command's are not known. */
  paths: z.array(z.string()),
  input: z.unknown(),
  diffs: z.array(fileDiff).optional(),
  /** Only the host sets this. `target` is an MCP tool's own name, or a verb and a path. */
  connector: z
    .object({ name: z.string(), method: z.string(), address: z.string(), target: z.string(), read_only: z.boolean() })
    .optional(),
});
export type ToolOperation = z.infer<typeof toolOperation>;

export const textItem = z.object({
  id: z.string(),
  /** A notice comes from the host, such as word that the agent lost its conversation. */
  kind: z.enum(['message', 'thought', 'notice']),
  text: z.string(),
});
export type TextItem = z.infer<typeof textItem>;

export const toolCallItem = z.object({
  id: z.string(),
  kind: z.literal('tool_call'),
  title: z.string(),
  operation: toolOperation,
  /** `unknown`: the turn ended and the agent never reported a result. */
  status: z.enum(['running', 'completed', 'failed', 'unknown']),
  output: z.string().optional(),
});
export type ToolCallItem = z.infer<typeof toolCallItem>;

export const item = z.union([textItem, toolCallItem]);
export type Item = z.infer<typeof item>;

/** A piece of an unfinished item's text. `offset` counts the UTF-16 units before it. Deltas are not stored. */
export interface Delta {
  turn: string;
  lane: string;
  item: string;
  kind: TextItem['kind'];
  offset: number;
  text: string;
}
