import type { Runtime } from './runtime.js';

export const claudeAcp: Runtime = {
  id: 'claude-acp',
  package: '@agentclientprotocol/claude-agent-acp',
  version: '0.117.1',
  driver: 'acp',
  wire: 'anthropic',
  entry: 'node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js',
  native_packages: ['', '-musl'].map((libc) => `@anthropic-ai/claude-agent-sdk-linux-${process.arch}${libc}`),
  tools: { Read: 'read', Glob: 'read', Grep: 'read', Write: 'edit', Edit: 'edit', Bash: 'command' },
};
