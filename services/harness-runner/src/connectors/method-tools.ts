import type { Connector, Method } from '@harness/connectors';
import type { HostTool } from '../tools/host-tool.js';

const MAX_TEXT_CHARS = 40_000;

const known = new WeakMap<Connector, HostTool[]>();

export function resultText(result: unknown): string {
  const text = typeof result === 'string' ? result : JSON.stringify(result ?? null);
  if (text.length <= MAX_TEXT_CHARS) return text;
  return `${text.slice(0, MAX_TEXT_CHARS).toWellFormed()}\n[Cut here, of ${text.length} characters. Ask for less at a time.]`;
}

function toolOf(connector: Connector, method: Method): HostTool {
  const { name, address, instructions } = connector;
  const { description, input_schema, output_schema, target, read_only, request } = method;
  const writes = request?.idempotency_header ? 'idempotent' : 'once';
  return {
    name: `${name}__${method.name}`,
    path: `${name}.${method.name}`,
    kind: 'connector',
    effect: read_only ? 'read_only' : writes,
    asks: read_only ? undefined : 'always',
    description,
    instructions,
    input_schema,
    output_schema,
    text: resultText,
    plan: async (input) => ({
      input,
      connector: { name, method: method.name, address, target, read_only },
      execute: connector.prepare(method, input),
    }),
  };
}

/** A host tool for each of the connector's methods. */
export function methodTools(connector: Connector): HostTool[] {
  const tools = known.get(connector) ?? connector.methods.map((method) => toolOf(connector, method));
  known.set(connector, tools);
  return tools;
}
