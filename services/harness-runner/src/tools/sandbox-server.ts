import { createServer, type Server } from 'node:http';
import { HOST_TOOLS_PATH, type HostTools } from '@harness/agents';

/** All that a sandbox can reach: the model, and the host tools of a run that has any. */
export async function sandboxServer(model: Server, tools?: HostTools): Promise<Server> {
  if (!tools) return model;
  // Most runs have none, and need not load an MCP server.
  const mcp = (await import('./mcp-endpoint.js')).mcpEndpoint(tools);
  return createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    if (request.url === HOST_TOOLS_PATH) mcp(request, response);
    else model.emit('request', request, response);
  });
}
