import type { Command } from 'commander';

export function registerMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description("serve the host's tools to an MCP client over stdio, with a client's rights")
    .option('--code', 'serve the connectors instead, as two tools: search and execute')
    .action(async ({ code }: { code?: boolean }) => {
      const { serveTools } = await import('../mcp/serve-tools.js');
      serveTools(
        code ? (await import('../mcp/code-tools.js')).codeTools : (await import('../mcp/host-tools.js')).hostTools,
      );
    });
}
