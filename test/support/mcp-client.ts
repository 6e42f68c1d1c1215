import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export interface McpClient {
  client: Client;
  /** Gives the tool's structured result, or throws its error. */
  call(name: string, args?: Record<string, unknown>): Promise<Record<string, any>>;
}

/** The official client with its defaults. It has listed the tools, so it checks each result against its schema. */
export async function connectMcp(url: string, token: string): Promise<McpClient> {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  await client.listTools();
  return {
    client,
    async call(name, args = {}) {
      const { isError, structuredContent } = await client.callTool({ name, arguments: args });
      const value = structuredContent as Record<string, any>;
      if (isError) throw Object.assign(new Error(value.error.message), value.error);
      return value;
    },
  };
}
