import type { RuntimeEntry } from './runtime.js';

const LONGEST_TIMER_MS = String(2 ** 31 - 1);

/** For every runtime that is built on Claude Code, as `CLAUDE_ENV` is. */
export const CLAUDE_SETTINGS = {
  permissions: { defaultMode: 'default', ask: ['*'], disableBypassPermissionsMode: 'disable' },
  disableAutoMode: 'disable',
};

export const CLAUDE_ENV = {
  ANTHROPIC_BASE_URL: '{{model_url}}',
  ANTHROPIC_API_KEY: '{{api_key}}',
  ANTHROPIC_MODEL: '{{wire_alias}}',
  ANTHROPIC_DEFAULT_HAIKU_MODEL: '{{wire_alias}}',
  CLAUDE_CONFIG_DIR: '/var/tmp/claude',
  // The host may hold a request for hours, while a person decides on more budget.
  API_TIMEOUT_MS: LONGEST_TIMER_MS,
  API_FORCE_IDLE_TIMEOUT: '0',
  CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS: LONGEST_TIMER_MS,
  CLAUDE_CODE_MAX_RETRIES: '2',
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // A finished background task would start a model call outside any turn.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_EAGER_FLUSH: '1',
  ENABLE_TOOL_SEARCH: 'false',
};

export const claudeCode: RuntimeEntry = {
  id: 'claude-code',
  package: '@anthropic-ai/claude-code',
  version: '2.1.358',
  lock: 'claude-code@2.1.358',
  native_packages: ['@anthropic-ai/claude-code-linux-x64', '@anthropic-ai/claude-code-linux-arm64'],
  driver: 'claude-code',
  wire: 'anthropic',
  binary: {
    'linux-x64': 'node_modules/@anthropic-ai/claude-code-linux-x64/claude',
    'linux-arm64': 'node_modules/@anthropic-ai/claude-code-linux-arm64/claude',
  },
  args: [
    '--print',
    '--verbose',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--include-partial-messages',
    '--permission-prompt-tool=stdio',
    // No settings file counts, since the agent can write to all of them.
    '--setting-sources=',
    '--strict-mcp-config',
    `--settings=${JSON.stringify(CLAUDE_SETTINGS)}`,
  ],
  env: CLAUDE_ENV,
  tools: { Read: 'read', Glob: 'read', Grep: 'read', Write: 'edit', Edit: 'edit', Bash: 'command' },
  host_tools: { prefix: 'mcp__harness__', beside: ['Read'] },
};
