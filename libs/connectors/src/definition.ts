import type { ConnectorSource } from '@harness/contracts';

export type Schema = Record<string, unknown>;

export const CONNECTOR_LIMITS = {
  methods: 5000,
  description_chars: 4000,
  result_bytes: 8 * 2 ** 20,
  call_ms: 120_000,
  /** To start a server and list its tools, or to fetch a document. */
  discovery_ms: 45_000,
  idle_ms: 300_000,
};

export interface Method {
  /** A JavaScript identifier, unique in its connector. */
  name: string;
  description: string;
  /** What a call reaches: an MCP tool's own name, or a verb and a path. */
  target: string;
  read_only: boolean;
  input_schema: Schema;
  output_schema?: Schema;
  request?: RequestPlan;
}

export interface Parameter {
  /** The argument that gives its value. */
  argument: string;
  name: string;
  place: 'path' | 'query' | 'header';
  style: string;
  explode: boolean;
}

/** How the arguments of an OpenAPI operation become a request. */
export interface RequestPlan {
  verb: string;
  path: string;
  parameters: Parameter[];
  /** The media type of the argument `body`. */
  body_type?: string;
  idempotency_header?: string;
}

export type McpSource = Exclude<ConnectorSource, { kind: 'openapi' }>;

export interface OpenApiSource {
  kind: 'openapi';
  base_url: string;
  headers: Record<string, string>;
  /** The query parameters that carry credentials, in lower case. */
  key_parameters: string[];
}

/** A connector as it is stored. It holds credentials. */
export interface Definition {
  name: string;
  source: McpSource | OpenApiSource;
  /** An MCP server's own instructions, or an OpenAPI document's description. */
  instructions: string;
  methods: Method[];
  /** What the methods' schemas refer to as `#/$defs/NAME`. */
  shared_schemas: Record<string, Schema>;
  /** A sentence for each operation that became no method. */
  left_out: string[];
}

export interface CallOptions {
  signal: AbortSignal;
  /** The same for every try of one call. */
  idempotency_key?: string;
}

/** The far side of a connector. What it returns and throws may still hold credentials. */
export interface Backend {
  call(method: Method, input: Record<string, unknown>, options: CallOptions): Promise<unknown>;
  close(): Promise<void>;
}

/** The value if it is an object, or else an empty one: a document's author may have put anything anywhere. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Schema) : {};
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function descriptionOf(...parts: unknown[]): string {
  const texts = new Set(parts.filter((part) => typeof part === 'string' && part !== ''));
  return [...texts].join('\n').slice(0, CONNECTOR_LIMITS.description_chars).toWellFormed();
}
