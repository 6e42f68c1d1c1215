import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError, messageOf } from '@harness/contracts';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from 'harness-host/package.json' with { type: 'json' };
import { boundedFetch, tooLarge } from '../bounded-fetch.js';
import { CONNECTOR_LIMITS, type Backend, type CallOptions, type McpSource, type Method } from '../definition.js';
import { jsonOrText } from '../json-text.js';
import { startStdioServer, type Channel } from './stdio-server.js';

const GOODBYE_MS = 2000;
const UNANSWERED: number[] = [ErrorCode.ConnectionClosed, ErrorCode.RequestTimeout];

interface Connection {
  client: Client;
  channel: Channel;
  /** A reply was too large, which has ended the connection. */
  overflowed: boolean;
}

function httpChannel({ url, headers }: McpSource & { kind: 'http' }): Channel {
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: (to, init) => boundedFetch(new URL(to), init, CONNECTOR_LIMITS.result_bytes),
  });
  const goodbye = (): Promise<void> => transport.terminateSession().catch(() => {});
  return {
    transport,
    lastWords: () => '',
    end: () => Promise.race([goodbye(), sleep(GOODBYE_MS, undefined, { ref: false })]),
  };
}

function resultOf({ content, structuredContent, isError }: CallToolResult): unknown {
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  if (isError) throw new HarnessError('connector_failed', texts.join('\n') || 'The tool failed, and gave no reason.');
  if (structuredContent) return structuredContent;
  return texts.length === content.length ? jsonOrText(texts.join('\n')) : content;
}

/** One MCP server. It is connected on the first call, let go when idle, and connected anew after it has gone. */
export class McpServer implements Backend {
  private connection?: Promise<Connection>;
  private users = 0;
  private idle?: NodeJS.Timeout;

  constructor(
    private readonly source: McpSource,
    private readonly idle_ms = CONNECTOR_LIMITS.idle_ms,
  ) {}

  listTools(signal: AbortSignal): Promise<Tool[]> {
    return this.use(async (client) => {
      const tools: Tool[] = [];
      let cursor: string | undefined;
      do {
        const page = await client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema, {
          signal,
        });
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor && tools.length <= CONNECTOR_LIMITS.methods);
      return tools;
    });
  }

  instructions(): Promise<string | undefined> {
    return this.use(async (client) => client.getInstructions());
  }

  async call({ target }: Method, input: Record<string, unknown>, { signal }: CallOptions): Promise<unknown> {
    const request = { method: 'tools/call', params: { name: target, arguments: input } } as const;
    const send = (): Promise<CallToolResult> =>
      this.use((client) =>
        client.request(request, CallToolResultSchema, { signal, timeout: 2 * CONNECTOR_LIMITS.call_ms }),
      );
    const result = await send().catch(async (error: unknown) => {
      if (!(error instanceof SessionLost)) throw error;
      return send();
    });
    return resultOf(result);
  }

  async close(): Promise<void> {
    const closing = this.connection;
    this.connection = undefined;
    clearTimeout(this.idle);
    const connection = await closing?.catch(() => undefined);
    await connection?.channel.end();
    await connection?.client.close();
  }

  private async use<Result>(job: (client: Client) => Promise<Result>): Promise<Result> {
    clearTimeout(this.idle);
    this.users++;
    try {
      const connection = await this.connected();
      return await job(connection.client).catch((error: unknown) => this.explain(error, connection));
    } finally {
      if (--this.users === 0) this.idle = setTimeout(() => void this.close(), this.idle_ms).unref();
    }
  }

  private connected(): Promise<Connection> {
    if (this.connection) return this.connection;
    const forget = (): void => {
      if (this.connection === opening) this.connection = undefined;
    };
    const opening = this.connect(forget).catch((error: unknown) => {
      forget();
      throw new HarnessError('connector_failed', `No connection to the MCP server. ${messageOf(error)}`);
    });
    return (this.connection = opening);
  }

  private async connect(onClose: () => void): Promise<Connection> {
    const channel = this.source.kind === 'stdio' ? await startStdioServer(this.source) : httpChannel(this.source);
    const client = new Client({ name: manifest.name, version: manifest.version });
    const connection = { client, channel, overflowed: false };
    client.onclose = () => {
      onClose();
      void channel.end();
    };
    // The SDK reports this aside, and would leave the call waiting.
    client.onerror = ({ message }) => {
      if (connection.overflowed || !/ReadBuffer exceeded|The reply is over/.test(message)) return;
      connection.overflowed = true;
      void client.close();
    };
    await client.connect(channel.transport, { timeout: CONNECTOR_LIMITS.discovery_ms }).catch((error: unknown) => {
      throw new Error(`${messageOf(error)}\n${channel.lastWords()}`.trim());
    });
    return connection;
  }

  /** A `HarnessError` says that the outcome is known. */
  private async explain(error: unknown, { client, channel, overflowed }: Connection): Promise<never> {
    if (overflowed) throw tooLarge(CONNECTOR_LIMITS.result_bytes);
    if (error instanceof HarnessError) throw error;
    if (error instanceof StreamableHTTPError && error.code && error.code >= 400 && error.code < 500) {
      if (error.code > 404) throw new HarnessError('connector_failed', error.message);
      await client.close();
      throw new SessionLost('connector_failed', `HTTP ${error.code}: ${error.message}`);
    }
    if (error instanceof McpError && !UNANSWERED.includes(error.code))
      throw new HarnessError('connector_failed', error.message);
    throw new Error(`${messageOf(error)}\n${channel.lastWords()}`.trim());
  }
}

/** The server turned the request away unread, as it does after a restart. A new session may do better. */
class SessionLost extends HarnessError {}
