import type { ToolDefinition } from '@harness/agents';
import type { CatalogueEntry } from '@harness/code-mode';
import { HarnessError, type ToolKind, type ToolOperation } from '@harness/contracts';
import type { Facts } from '@harness/policy';
import type { Run } from '@harness/runs';
import { z } from 'zod';
import type { DraftView } from './draft-view.js';

export interface CallContext {
  /** Names this call, and is the same when the call is made again after a crash. */
  idempotency_key: string;
  /** Aborts when the result is no longer wanted. The turn's end waits for the call, so it must settle soon after. */
  signal: AbortSignal;
  /** As it was when it was claimed. */
  run: Run;
  turn: string;
  draft: DraftView;
  /** Gives up the session's slot until these sub-agents of it are at rest. */
  waitFor: (sessions: string[], signal: AbortSignal) => Promise<void>;
}

/** A call that is valid and has had no effect yet. */
export interface PlannedCall<Result = unknown> extends Partial<
  Pick<ToolOperation, 'paths' | 'diffs' | 'command' | 'connector'>
> {
  /** What the policy and the user see in place of the tool's input, where that only wraps another's. */
  input?: unknown;
  /** What the policy should know of it. */
  facts?: Partial<Facts>;
  /** Gives JSON. `keep` stores JSON for the tool's `inverse`, which the program never sees. */
  execute(context: CallContext & { keep: (undo: unknown) => void }): Promise<Result>;
}

interface Traits<Input, Result> {
  /** For external agents: letters, digits, `_` and `-`. */
  name: string;
  /** What a program calls, such as `files.read` or `delegate`. */
  path: string;
  description: string;
  /** The input's properties that a program passes by position. Without them it passes the input as one object. */
  parameters?: string[];
  /** A profile grants tools by kind. */
  kind: ToolKind;
  /**
   * What happens to a call that a crash caught in flight. `once`: its outcome is unknown. The others are made again,
   * and an `idempotent` one must then use its idempotency key to have no second effect.
   */
  effect: 'read_only' | 'idempotent' | 'once';
  /** Its calls only wait, perhaps for hours. A program is suspended meanwhile, and holds no worker. It cannot be `once`. */
  waits?: boolean;
  /** A result as an external agent and the timeline show it. Default: a string as it is, anything else as JSON. */
  text?(result: Result, input: Input): string;
  /** Undoes a call that succeeded, or throws to say why it cannot. */
  inverse?: (call: { input: Input; result: Result; undo: unknown }, context: CallContext) => Promise<void>;
}

/** A tool that the host itself runs, for programs and external agents alike. What it throws is shown to the model. */
export interface HostTool
  extends ToolDefinition, Traits<unknown, unknown>, Pick<CatalogueEntry, 'asks' | 'instructions'> {
  output_schema?: Record<string, unknown>;
  /**
   * Validates the input. It runs before the policy has spoken and again after a restart, so it changes nothing, and
   * its errors tell nothing of a file's content.
   */
  plan(input: unknown, draft: DraftView): Promise<PlannedCall>;
}

type Parsed<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): Record<string, unknown> {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, { io });
  return json;
}

export function defineTool<Shape extends z.ZodRawShape, Result>(
  tool: Traits<Parsed<Shape>, Result> & {
    input: Shape;
    output?: z.ZodType<Result>;
    plan(input: Parsed<Shape>, draft: DraftView): Promise<PlannedCall<Result>>;
  },
): HostTool {
  const { input: shape, output, ...traits } = tool;
  const schema = z.strictObject(shape);
  const parse = (input: unknown): Parsed<Shape> => {
    const { data, error } = schema.safeParse(input);
    if (error) throw new HarnessError('invalid_input', `Correct the input of ${tool.name}.\n${z.prettifyError(error)}`);
    return data;
  };
  return {
    ...traits,
    input_schema: jsonSchemaOf(schema, 'input'),
    output_schema: output && jsonSchemaOf(output, 'output'),
    plan: async (input, draft) => tool.plan(parse(input), draft),
    text: tool.text && ((result, input) => tool.text!(result as Result, parse(input))),
    inverse:
      tool.inverse &&
      ((call, context) => tool.inverse!({ ...call, input: parse(call.input), result: call.result as Result }, context)),
  };
}

export function textOf(tool: HostTool, result: unknown, input: unknown): string {
  return tool.text?.(result, input) ?? (typeof result === 'string' ? result : JSON.stringify(result ?? null));
}
