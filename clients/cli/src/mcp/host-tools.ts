import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { hostAccess } from '../connection/host-access.js';
import { IDENTITY, type Tools } from './serve-tools.js';

/** Past the longest wait that a tool takes. */
const CALL_MS = 180_000;
const STARTS_SESSION = ['run_task', 'start_session'];

/** The host is looked up for each request, since it may have restarted on another port. */
async function withHost<Result>(job: (client: Client) => Promise<Result>): Promise<Result> {
  const { url, headers } = hostAccess('client', process.env, false);
  const client = new Client(IDENTITY);
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  return job(client).finally(() => client.close());
}

/** The host's own MCP tools, with the working directory as a task's default folder. */
export const hostTools: Tools = {
  list: () => withHost(async (client) => (await client.listTools()).tools as Tool[]),
  call(name, input, signal) {
    const filled = STARTS_SESSION.includes(name) ? { folder: process.cwd(), ...input } : input;
    const options = { signal, timeout: CALL_MS };
    return withHost(
      (client) => client.callTool({ name, arguments: filled }, undefined, options) as Promise<CallToolResult>,
    );
  },
};
