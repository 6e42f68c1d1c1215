// A stdio MCP server that does what a host must survive. It ignores SIGTERM and the end of its input.
import { spawn } from 'node:child_process';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const helper = spawn('sleep', ['300'], { stdio: 'ignore' });
process.on('SIGTERM', () => {});

const tools = {
  'who-am-i': () => JSON.stringify({ pids: [process.pid, helper.pid], env: process.env }),
  'who.am.i': () => 'the other one',
  crash: () => process.exit(1),
  flood: () => 'x'.repeat(9 * 2 ** 20),
  hang: () => new Promise(() => {}),
};
const listed = Object.keys(tools).map((name) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: name !== 'crash' },
}));

const server = new Server(
  { name: 'awkward', version: '1' },
  { capabilities: { tools: {} }, instructions: `Sign in with ${process.env.API_TOKEN}.` },
);
server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
  params?.cursor ? { tools: listed.slice(2) } : { tools: listed.slice(0, 2), nextCursor: 'rest' },
);
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => ({
  content: [{ type: 'text', text: await tools[params.name]() }],
}));
await server.connect(new StdioServerTransport());
