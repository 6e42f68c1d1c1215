import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { toolNames } from '@harness/runtimes';
import { SANDBOX_HOME } from '@harness/sandbox';
import { stringify as toToml } from 'smol-toml';
import { launchCommand } from '../launch-command.js';
import type { Dialect } from './dialect.js';
import { outputOf } from './tool-call.js';

/** Its configuration is new in each sandbox, so no run can leave settings for the next. Only conversations last. */
const CONFIG_HOME = '/var/tmp/gemini';
const CONFIG = `${CONFIG_HOME}/.gemini`;
const CONVERSATIONS = `${SANDBOX_HOME}/.gemini/tmp`;
const START = `mkdir -p ${CONVERSATIONS}; ln -sfn ${CONVERSATIONS} ${CONFIG}/tmp; exec "$@"`;
/** A name that no project uses, so that it reads no instructions but the host's. */
const INSTRUCTIONS = 'HARNESS-INSTRUCTIONS.md';
/** Outside a code block, it would replace each `@word` with a file or an error. */
const FENCE = '`'.repeat(8);
const EMPTY_HEADING = '****\n';
const SHELL = 'run_shell_command';

const SETTINGS = {
  // No folder is trusted, so it ignores a project's settings, hooks, policies and servers.
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: true }, disableYoloMode: true },
  advanced: { ignoreLocalEnv: true },
  general: {
    enableAutoUpdate: false,
    enableAutoUpdateNotification: false,
    maxAttempts: 3,
    topicUpdateNarration: false,
    plan: { enabled: false },
    sessionRetention: { enabled: false },
  },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  // Each of these checks is a model call of its own.
  model: { disableLoopDetection: true, skipNextSpeakerCheck: true },
  tools: { disableLLMCorrection: true, shell: { enableInteractiveShell: false } },
  experimental: { enableAgents: false },
  skills: { enabled: false },
};

/** A denied tool is left out of the model's request. Without `argsPattern`, commands that it deems safe run unasked. */
function policyFor(tools: string[]): string {
  const asking = tools.map((toolName) => ({
    toolName,
    decision: 'ask_user',
    priority: 900,
    ...(toolName === SHELL && { argsPattern: 'command' }),
  }));
  return toToml({ rule: [{ toolName: '*', decision: 'deny', priority: 800 }, ...asking] });
}

/** It sends no input, so what the host must judge is read from the words that it would show a person. */
function inputOf(name: string | undefined, call: ToolCallUpdate): object | undefined {
  if (name === SHELL) return { command: call.title, cwd: /^\[in (.*?)\](?: |$)/s.exec(outputOf(call) ?? '')?.[1] };
  if (name !== 'grep_search' && name !== 'glob') return undefined;
  const title = /^'(?<pattern>.*)'(?: in (?<glob>.*?))?(?: within (?<path>.*)| across all workspace directories)?$/s;
  return { ...title.exec(call.title ?? '')?.groups };
}

export const geminiDialect: Dialect = {
  mode: 'default',
  refusal: { by: 'error' },

  launch(options, { instructions, outside_folders }) {
    const context = { fileName: INSTRUCTIONS, includeDirectories: outside_folders };
    const { argv, env, files } = launchCommand(options);
    return {
      argv: ['sh', '-c', START, 'sh', ...argv],
      env: { ...env, GEMINI_CLI_HOME: CONFIG_HOME },
      files: {
        ...files,
        [`${CONFIG}/settings.json`]: JSON.stringify({ ...SETTINGS, context }),
        [`${CONFIG}/policies/harness.toml`]: policyFor(toolNames(options.runtime, options.profile)),
        [`${CONFIG}/${INSTRUCTIONS}`]: [FENCE, instructions, FENCE].join('\n'),
      },
    };
  },

  // It trims each piece of a thought and puts a heading before it, which is empty for another maker's model.
  tidy(update) {
    if (update.sessionUpdate !== 'agent_thought_chunk' || update.content.type !== 'text') return update;
    const { text } = update.content;
    const piece = text.startsWith(EMPTY_HEADING) ? `${text.slice(EMPTY_HEADING.length)} ` : `${text}\n\n`;
    return { ...update, content: { type: 'text', text: piece } };
  },

  describe(call) {
    const name = /^([a-z_]+?)(?:__|_\d)/.exec(call.toolCallId)?.[1];
    return { ...call, name, rawInput: inputOf(name, call) };
  },
};
