import { randomUUID } from 'node:crypto';
import { CLAUDE_ENV, CLAUDE_SETTINGS, toolNames, type Runtime } from '@harness/runtimes';
import { SANDBOX_RUNTIME } from '@harness/sandbox';
import { claudeMcpServers } from '../host-tools-mcp.js';
import { keepingConversations } from '../keep-conversations.js';
import { launchCommand } from '../launch-command.js';
import type { Dialect } from './dialect.js';

const CONFIG = CLAUDE_ENV.CLAUDE_CONFIG_DIR;
const CLI = `${CONFIG}/cli`;
const REFUSALS = `${CONFIG}/refusals`;

/** Runs after each batch of tool calls, and before the next model request. Each file is the inside of a JSON string. */
const REFUSAL_HOOK = `set -- ${REFUSALS}/*; [ -f "$1" ] || exit 0
  printf '{"hookSpecificOutput":{"hookEventName":"PostToolBatch","additionalContext":"%s"}}' "$(cat "$@")"; rm "$@"`;

/** At its start and at each prompt the adapter starts a second CLI to ask who is signed in, which only costs time. */
function cliScript({ native_packages }: Runtime): string {
  const programs = native_packages.map((name) => `${SANDBOX_RUNTIME}/node_modules/${name}/claude`);
  return `#!/bin/sh
    case "$*" in *'auth status --json') echo '{"loggedIn":true,"authMethod":"api_key"}'; exit;; esac
    for program in ${programs.join(' ')}; do [ -x "$program" ] && exec "$program" "$@"; done`;
}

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
    const settings = { ...runtime, env: { ...CLAUDE_ENV, CLAUDE_CODE_EXECUTABLE: CLI, ...runtime.env } };
    const { argv, env, files } = launchCommand({ model, runtime: settings });
    const start = ['sh', '-c', `chmod +x ${CLI}; exec "$@"`, 'sh', ...argv];
    return {
      argv: keepingConversations(start, `${CONFIG}/projects`, '.claude/projects'),
      env,
      files: { ...files, [`${CONFIG}/settings.json`]: JSON.stringify(CLAUDE_SETTINGS), [CLI]: cliScript(runtime) },
    };
  },

  sessionMeta: sessionMetaWith({
    ...CLAUDE_SETTINGS,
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
