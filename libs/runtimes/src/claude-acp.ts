import type { RuntimeEntry } from './runtime.js';

export const claudeAcp: RuntimeEntry = {
  id: 'claude-acp',
  package: '@agentclientprotocol/claude-agent-acp',
  version: '0.117.1',
  lock: 'claude-acp@0.117.1',
  install_on_first_use: true,
  native_packages: ['x64', 'x64-musl', 'arm64', 'arm64-musl'].map(
    (platform) => `@anthropic-ai/claude-agent-sdk-linux-${platform}`,
  ),
  dialect: 'claude',
  wire: 'anthropic',
  entry: 'node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js',
  tools: { Read: 'read', Glob: 'read', Grep: 'read', Write: 'edit', Edit: 'edit', Bash: 'command' },
  host_tools: { prefix: 'mcp__harness__' },
};
