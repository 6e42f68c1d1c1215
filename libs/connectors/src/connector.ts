import { basename } from 'node:path';
import { HarnessError, messageOf, type ConnectorSummary } from '@harness/contracts';
import { argumentCheck } from './argument-check.js';
import { CONNECTOR_LIMITS, type Backend, type CallOptions, type Definition, type Method } from './definition.js';
import { McpServer } from './mcp/mcp-server.js';
import { OpenApiService } from './openapi/openapi-service.js';
import { requestOf } from './openapi/request.js';
import { Secrets } from './secrets.js';
import { SharedSchemas } from './shared-schemas.js';

const MAX_LEFT_OUT_SHOWN = 20;

/** A call that is valid and has had no effect yet. Throws `outcome_unknown` when a write may have happened. */
export type PreparedCall = (options: CallOptions) => Promise<unknown>;

/** A connector in use. Nothing that it returns or throws holds its credentials. */
export class Connector {
  readonly name: string;
  readonly instructions: string;
  /** Each schema stands alone. */
  readonly methods: Method[];
  /** Where calls go. A path, a query or an argument may hold a key, so it shows none. */
  readonly address: string;
  private readonly backend: Backend;
  private readonly secrets: Secrets;
  private readonly checks = new Map<Method, ReturnType<typeof argumentCheck>>();
  private closed = false;

  constructor(private readonly definition: Definition) {
    const { name, source, methods, shared_schemas } = definition;
    const shared = new SharedSchemas(shared_schemas);
    this.name = name;
    this.instructions = definition.instructions;
    this.methods = methods.map((method) => ({
      ...method,
      input_schema: shared.complete(method.input_schema),
      output_schema: method.output_schema && shared.complete(method.output_schema),
    }));
    this.address =
      source.kind === 'stdio'
        ? basename(source.command)
        : new URL(source.kind === 'http' ? source.url : source.base_url).origin;
    this.backend = source.kind === 'openapi' ? new OpenApiService(source) : new McpServer(source);
    this.secrets = new Secrets(source);
  }

  summary(): ConnectorSummary {
    const { source, left_out } = this.definition;
    return {
      name: this.name,
      kind: source.kind,
      address: this.address,
      methods: this.methods.length,
      read_only_methods: this.methods.filter(({ read_only }) => read_only).length,
      settings: Object.keys(source.kind === 'stdio' ? source.env : source.headers),
      left_out: left_out.slice(0, MAX_LEFT_OUT_SHOWN).map((reason) => reason.slice(0, 300)),
    };
  }

  /** Throws `invalid_input`, before anything is sent or started. */
  prepare(method: Method, given: unknown): PreparedCall {
    const { source } = this.definition;
    const input = (given ?? {}) as Record<string, unknown>;
    const check = this.checks.get(method) ?? argumentCheck(method.input_schema);
    this.checks.set(method, check);
    const problems = check(input);
    if (problems)
      throw new HarnessError('invalid_input', `Correct the input of ${this.name}.${method.name}: ${problems}.`);
    if (source.kind === 'openapi' && method.request) requestOf(source, method.request, input);
    return (options) => this.call(method, input, options);
  }

  /** Stops its server, and refuses every later call. */
  close(): Promise<void> {
    this.closed = true;
    return this.backend.close();
  }

  private async call(method: Method, input: Record<string, unknown>, options: CallOptions): Promise<unknown> {
    if (this.closed) throw new HarnessError('not_found', `The connector ${this.name} has been removed or replaced.`);
    // The MCP client would cancel a finished request if its signal aborted later.
    const limit = new AbortController();
    const cancel = (): void => limit.abort(new Error('The call was cancelled.'));
    const late = (): void => limit.abort(new Error(`No result came in ${CONNECTOR_LIMITS.call_ms / 1000} s.`));
    options.signal.throwIfAborted();
    options.signal.addEventListener('abort', cancel);
    const timer = setTimeout(late, CONNECTOR_LIMITS.call_ms);
    try {
      return this.secrets.hide(await this.backend.call(method, input, { ...options, signal: limit.signal }));
    } catch (error) {
      throw this.failure(method, limit.signal.aborted ? limit.signal.reason : error);
    } finally {
      clearTimeout(timer);
      options.signal.removeEventListener('abort', cancel);
    }
  }

  private failure({ name, read_only }: Method, error: unknown): HarnessError {
    const code = error instanceof HarnessError ? error.code : 'connector_failed';
    const call = `${this.name}.${name}`;
    if (read_only || (error instanceof HarnessError && code !== 'too_large'))
      return this.secrets.failure({ code, message: `${call} failed: ${messageOf(error)}` });
    const message = `${call} may or may not have taken effect, so check before you repeat it: ${messageOf(error)}`;
    return this.secrets.failure({ code: 'outcome_unknown', message });
  }
}
