import type { RequestListener } from 'node:http';
import type { HostTools } from '@harness/agents';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server, type Tool } from '@modelcontextprotocol/server';
import manifest from 'harness-host/package.json' with { type: 'json' };
import readBody from 'raw-body';

const MAX_REQUEST_BYTES = 32 * 2 ** 20;

/** A run's host tools as an MCP server. Only that run's sandbox can reach it, so it asks for no token. */
export function mcpEndpoint(tools: HostTools): RequestListener {
  const listed = tools.definitions.map(({ name, description, input_schema }) => ({
    name,
    description,
    inputSchema: input_schema as Tool['inputSchema'],
  }));
  const handler = toNodeHandler(
    createMcpHandler(() => {
      const server = new Server({ name: manifest.name, version: manifest.version }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', () => ({ tools: listed }));
      server.setRequestHandler('tools/call', async ({ params }, { mcpReq: { signal } }) => {
        const { ok, text } = await tools.call(params.name, params.arguments ?? {}, signal);
        return { content: [{ type: 'text', text }], isError: !ok };
      });
      return server;
    }),
  );
  return (request, response) => {
    readBody(request, { limit: MAX_REQUEST_BYTES, encoding: true })
      .then((body) => handler(request, response, body ? JSON.parse(body) : undefined))
      .catch(() => response.destroy());
  };
}
