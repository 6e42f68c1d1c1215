import { failed } from './builtins.js';
import { toIdentifier, type CatalogueEntry, type Json, type JsonSchema } from './catalogue.js';
import { declarations } from './describe.js';
import type { PortableEngine } from './portable-engine.js';
import type { CallAnswer, HostCall, Limits } from './program.js';
import { outcomeText, promptFor } from './prompt.js';

const NAMESPACE = 'tools';
/** A tool set whose declarations are longer is left for `codemode.search` to find. */
const INLINE_CHARS = 8_000;

/** One tool of a set. `Context` is whatever its library passes to a tool beside the input. */
export interface WrappedTool<Context = undefined> {
  name: string;
  description?: string;
  input_schema: JsonSchema;
  output_schema?: JsonSchema;
  /** Applies the tool's own defaults and checks, before anyone is asked. Throws on bad input. */
  parse?(input: Json): unknown;
  needsApproval?: boolean | ((input: unknown, call: HostCall, context: Context) => boolean | PromiseLike<boolean>);
  execute(input: unknown, call: HostCall, context: Context): unknown;
}

export interface CodeToolOptions {
  /** Asked about each call that needs approval. Unless it gives true, the program gets a `refused` error. */
  approve?: (request: { tool: string; input: unknown; signal: AbortSignal }) => boolean | Promise<boolean>;
  limits?: Partial<Limits>;
  /** Reshapes a completed program's result for the model. One over `limits.result_chars` comes as cut JSON text. */
  transformResult?: (result: Json) => Json | Promise<Json>;
}

export interface CodeTool<Context> {
  description: string;
  input_schema: { type: 'object'; properties: { code: { type: 'string' } }; required: string[] };
  /** Throws what the model should read if the program fails. */
  execute(code: string, context: Context, signal?: AbortSignal): Promise<CodeToolResult>;
}

export interface CodeToolResult {
  result: Json;
  logs: string[];
  truncated: boolean;
}

/** Wraps a tool set as one tool that takes a program, in which each tool is `tools.NAME(input)`. */
export function wrapTools<Context = undefined>(
  engine: PortableEngine,
  tools: readonly WrappedTool<Context>[],
  { approve, limits, transformResult = (result) => result }: CodeToolOptions = {},
): CodeTool<Context> {
  const byPath = new Map<string, WrappedTool<Context>>();
  for (const tool of tools) {
    const path = `${NAMESPACE}.${toIdentifier(tool.name)}`;
    const rival = byPath.get(path);
    if (rival) throw new TypeError(`"${rival.name}" and "${tool.name}" would both be ${path}. Rename one.`);
    if (tool.needsApproval && !approve) throw new TypeError(`"${tool.name}" needs approval. Pass an approve callback.`);
    byPath.set(path, tool);
  }
  const catalogue = [...byPath].map(([path, tool]): CatalogueEntry => {
    const { description = '', input_schema, output_schema, needsApproval } = tool;
    const asks = typeof needsApproval === 'function' ? 'sometimes' : 'always';
    return { path, description, input_schema, output_schema, effect: 'once', asks: needsApproval ? asks : undefined };
  });

  async function answer(call: HostCall, context: Context): Promise<CallAnswer> {
    const tool = byPath.get(call.path)!;
    let input: unknown;
    try {
      input = tool.parse ? await tool.parse(call.input) : call.input;
    } catch (error) {
      return failed('invalid_input', `Bad arguments for ${call.path}. ${String(error)}`);
    }
    const asks =
      typeof tool.needsApproval === 'function' ? await tool.needsApproval(input, call, context) : tool.needsApproval;
    if (asks && (await approve?.({ tool: tool.name, input, signal: call.signal })) !== true) {
      return failed('refused', `${call.path} was not approved.`);
    }
    await call.begin();
    return { status: 'ok', value: (await tool.execute(input, call, context)) as Json };
  }

  const inline = declarations(catalogue).length <= INLINE_CHARS ? [NAMESPACE] : [];
  return {
    description: promptFor(catalogue, { inline, persistent: false }),
    input_schema: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
    async execute(code, context, signal) {
      const id = crypto.getRandomValues(new Uint32Array(4)).join('-');
      const host = { call: (call: HostCall) => answer(call, context) };
      const outcome = await engine.run({
        id,
        code,
        catalogue,
        seed: id,
        started_at_ms: Date.now(),
        limits,
        signal,
        host,
      });
      if (outcome.status !== 'completed') throw new Error(outcomeText(outcome));
      return { result: await transformResult(outcome.result), logs: outcome.logs, truncated: outcome.truncated };
    },
  };
}
