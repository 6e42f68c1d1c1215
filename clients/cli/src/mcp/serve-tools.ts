import { failureOf } from '@harness/contracts';
import { Server, type CallToolResult, type Tool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from 'harness-host/package.json' with { type: 'json' };

export const IDENTITY = { name: manifest.name, version: manifest.version };

export interface Tools {
  list(): Promise<Tool[]>;
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
}

export function resultOf(value: Record<string, unknown>): CallToolResult {
  return {
    content: [{ type: 'text', text: JSON.stringify(value) }],
    structuredContent: value,
    isError: 'error' in value,
  };
}

/** Serves until standard input ends. Nothing else may write to standard output. */
export function serveTools(tools: Tools): void {
  serveStdio(() => {
    const server = new Server(IDENTITY, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', async () => ({ tools: await tools.list() }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq: { signal } }) =>
      tools
        .call(params.name, params.arguments ?? {}, signal)
        .catch((error: unknown) => resultOf({ error: failureOf(error) })),
    );
    return server;
  });
  // A wait at the host would keep the process alive after its client has gone. The work itself goes on there.
  process.stdin.once('end', () => process.stdout.write('', () => process.exit()));
}
