import { randomUUID } from 'node:crypto';
import { toolNames, type Runtime } from '@harness/runtimes';
import { MODEL_PORT, SANDBOX_HOME, SANDBOX_RUNTIME } from '@harness/sandbox';
import { claudeMcpServers } from '../host-tools-mcp.js';
import { launchCommand } from '../launch-command.js';
import type { Dialect } from './dialect.js';

/** Its configuration is new in each sandbox, so no run can leave settings for the next. Only conversations last. */
const CONFIG = '/var/tmp/claude';
const CONVERSATIONS = `${SANDBOX_HOME}/.claude/projects`;
const CLI = `${CONFIG}/cli`;
const REFUSALS = `${CONFIG}/refusals`;
const LONGEST_TIMER_MS = String(2 ** 31 - 1);

/** Runs after each batch of tool calls, and before the next model request. Each file is the inside of a JSON string. */
const REFUSAL_HOOK = `set -- ${REFUSALS}/*; [ -f "$1" ] || exit 0
  printf '{"hookSpecificOutput":{"hookEventName":"PostToolBatch","additionalContext":"%s"}}' "$(cat "$@")"; rm "$@"`;

const START = `mkdir -p ${CONVERSATIONS}; ln -sfn ${CONVERSATIONS} ${CONFIG}/projects; chmod +x ${CLI}; exec "$@"`;

/** At its start and at each prompt the adapter starts a second CLI to ask who is signed in, which only costs time. */
function cliScript({ native_packages }: Runtime): string {
  const programs = native_packages.map((name) => `${SANDBOX_RUNTIME}/node_modules/${name}/claude`);
  return `#!/bin/sh
    case "$*" in *'auth status --json') echo '{"loggedIn":true,"authMethod":"api_key"}'; exit;; esac
    for program in ${programs.join(' ')}; do [ -x "$program" ] && exec "$program" "$@"; done`;
}

const SETTINGS = {
  permissions: { defaultMode: 'default', ask: ['*'], disableBypassPermissionsMode: 'disable' },
  disableAutoMode: 'disable',
};

function sessionMetaWith(settings: object): Dialect['sessionMeta'] {
  return ({ runtime, profile, host_tools }, instructions) => ({
    systemPrompt: { append: instructions },
    claudeCode: {
      options: {
        tools: toolNames(runtime, profile),
        // No settings file counts, since the agent can write to all of them.
        settingSources: [],
        settings,
        mcpServers: claudeMcpServers({ host_tools }),
        strictMcpConfig: true,
        allowDangerouslySkipPermissions: false,
        // Otherwise `@path` in a prompt reads a file unasked, and a leading `/` runs a command of the CLI.
        verbatimPrompts: true,
        // A session with no title spends a model call to get one.
        title: 'Harness session',
      },
    },
  });
}

export const claudeDialect: Dialect = {
  mode: 'default',

  launch({ model, runtime }) {
    const { argv, env, files } = launchCommand({ model, runtime });
    return {
      argv: ['sh', '-c', START, 'sh', ...argv],
      env: {
        ANTHROPIC_BASE_URL: `http://127.0.0.1:${MODEL_PORT}`,
        ANTHROPIC_API_KEY: 'no-key-in-the-sandbox',
        ANTHROPIC_MODEL: model,
        ANTHROPIC_DEFAULT_HAIKU_MODEL: model,
        CLAUDE_CONFIG_DIR: CONFIG,
        CLAUDE_CODE_EXECUTABLE: CLI,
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
        ...env,
      },
      files: { ...files, [`${CONFIG}/settings.json`]: JSON.stringify(SETTINGS), [CLI]: cliScript(runtime) },
    };
  },

  sessionMeta: sessionMetaWith({
    ...SETTINGS,
    hooks: { PostToolBatch: [{ hooks: [{ type: 'command', command: REFUSAL_HOOK }] }] },
  }),

  refusal: {
    by: 'files',
    files: (note) => ({ [`${REFUSALS}/${randomUUID()}`]: JSON.stringify(`${note}\n`).slice(1, -1) }),
  },
};

/** Adapter 0.23. Its Claude Code takes no wildcard, and drops all the settings if it does not know one of them. */
export const olderClaudeDialect: Dialect = {
  ...claudeDialect,
  sessionMeta: sessionMetaWith({ permissions: { ask: ['Read', 'Glob', 'Grep', 'Write', 'Edit', 'Bash'] } }),
  refusal: { by: 'error' },
  describe: (call) => ({ name: (call._meta?.claudeCode as { toolName?: string } | undefined)?.toolName, ...call }),
  leaves_commands: true,
  late_after_upset: true,
};
