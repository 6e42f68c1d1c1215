import { claudeAcp } from './claude-acp.js';
import type { RuntimeEntry } from './runtime.js';

/** The adapter under its first name, with Claude Code 2.1.83, which is JavaScript. */
export const zedClaudeAcp: RuntimeEntry = {
  id: 'claude-acp@0.23.1',
  package: '@zed-industries/claude-agent-acp',
  version: '0.23.1',
  lock: 'claude-acp@0.23.1',
  dialect: 'claude-0.23',
  wire: 'anthropic',
  entry: 'node_modules/@zed-industries/claude-agent-acp/dist/index.js',
  env: {
    CLAUDE_CODE_EXECUTABLE: '{{runtime}}/node_modules/@anthropic-ai/claude-agent-sdk/cli.js',
    // Otherwise `@path` in a prompt reads a file unasked.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  },
  tools: claudeAcp.tools,
};
