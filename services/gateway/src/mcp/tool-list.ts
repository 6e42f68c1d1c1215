import { failure, operations, runTaskInput, session } from '@harness/contracts';
import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';

const READS = { readOnlyHint: true, openWorldHint: false };
const STARTS = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

const HOW_TO_FOLLOW =
  'If `status` is queued or running, call get_session with wait_seconds. If it is waiting, give the user ' +
  '`waiting.url`: only they can answer.';

const tools = {
  run_task: {
    annotations: STARTS,
    description:
      'Hands a coding task to an agent that works on a private copy of `folder`, in a sandbox, and waits for its ' +
      `answer. The folder itself does not change: edits come back as a \`proposal\`. ${HOW_TO_FOLLOW}`,
  },
  start_session: { annotations: STARTS, description: `Like run_task, but returns at once. ${HOW_TO_FOLLOW}` },
  get_session: {
    annotations: READS,
    description: "A session's status, answer, latest progress, spend and proposal. Can wait for it to finish or ask.",
  },
  list_sessions: { annotations: READS, description: 'Lists sessions, newest first.' },
  send_message: {
    annotations: STARTS,
    description:
      'Continues the conversation, on the same draft. During a turn the message waits its turn, unless it ' +
      'interrupts. Returns at once: call get_session with wait_seconds for the answer.',
  },
  cancel_turn: { annotations: STARTS, description: 'Ends the current turn. The conversation and the draft stay.' },
  stop_session: {
    annotations: STARTS,
    description: 'Stops the agent and its sandbox, and drops waiting messages. Its work so far stays as a proposal.',
  },
  read_events: {
    annotations: READS,
    description: "Reads a session's whole timeline, in pages. Pass `next_after` as `after` while `more` is true.",
  },
  list_library: {
    annotations: READS,
    description: 'Lists the notes and snippets that the native agent has kept of each project. `name` gives one whole.',
  },
  read_proposal: {
    annotations: READS,
    description: "Reads the patch of a session's proposal, in pages. Pass `next_cursor` as `cursor` until it is null.",
  },
  request_apply: {
    annotations: STARTS,
    description:
      'Asks the user to apply the proposal to their folder, by putting it in their inbox. Give them `waiting.url`. ' +
      'Nothing is written until they approve, and no tool can approve.',
  },
};

export type ToolName = keyof typeof tools;

export function isTool(name: string): name is ToolName {
  return Object.hasOwn(tools, name);
}

function jsonSchemaOf(schema: z.ZodObject): Tool['inputSchema'] {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, { io: 'input', override: simplify });
  return json as Tool['inputSchema'];
}

function simplify({ jsonSchema }: { jsonSchema: { maximum?: number; pattern?: string } }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  // Many clients' validators cannot read Unicode classes.
  delete jsonSchema.pattern;
}

export const toolList: Tool[] = (Object.keys(tools) as ToolName[]).map((name) => {
  const { input, output } = name === 'run_task' ? { input: runTaskInput, output: session } : operations[name];
  // Clients check a failure against the output schema too, and a root `anyOf` is not allowed.
  const outputOrError = (output as z.ZodObject).extend({ error: failure }).partial();
  return { name, ...tools[name], inputSchema: jsonSchemaOf(input), outputSchema: jsonSchemaOf(outputOrError) };
});
