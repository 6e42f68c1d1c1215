import type { RuntimeEntry } from './runtime.js';

/** Each adds a tool that does not ask, starts a program, reaches for the network, or retries without end. */
const FEATURES_OFF = [
  'apps',
  'goals',
  'hooks',
  'image_generation',
  'multi_agent',
  'plugins',
  'shell_snapshot',
  'skill_mcp_dependency_install',
  'sleep_tool',
  'tool_suggest',
  'unbounded_connection_retries',
  'unified_exec_tty',
  'view_image',
];

/** On the command line they outrank every file that the agent could write. */
const CONFIG = {
  model_provider: 'harness',
  'model_providers.harness.name': 'Harness Host',
  'model_providers.harness.base_url': '{{model_url}}/v1',
  'model_providers.harness.env_key': 'HARNESS_MODEL_KEY',
  'model_providers.harness.wire_api': 'responses',
  'model_providers.harness.request_max_retries': 0,
  'model_providers.harness.stream_max_retries': 2,
  model_reasoning_summary: 'auto',
  // A login shell would run the profile in the agent's home, and lose the sandbox's PATH.
  allow_login_shell: false,
  // With its own sandbox off, Codex would tell the model that it has the network.
  include_permissions_instructions: false,
  web_search: 'disabled',
  check_for_update_on_startup: false,
  'analytics.enabled': false,
  'feedback.enabled': false,
  'tools.experimental_request_user_input.enabled': false,
  // The host passes on the project's instructions and skills, as it does for every agent.
  project_doc_max_bytes: 0,
  'skills.include_instructions': false,
  'skills.bundled.enabled': false,
  ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
};

export const codex: RuntimeEntry = {
  id: 'codex',
  package: '@openai/codex',
  version: '0.163.0',
  lock: 'codex@0.163.0',
  native_packages: ['@openai/codex-linux-x64', '@openai/codex-linux-arm64'],
  driver: 'codex',
  wire: 'openai',
  // The model's name decides which tools Codex offers. This one gives plain commands and patches.
  wire_alias: 'gpt-5.5',
  binary: {
    'linux-x64': 'node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex',
    'linux-arm64': 'node_modules/@openai/codex-linux-arm64/vendor/aarch64-unknown-linux-musl/bin/codex',
  },
  args: ['app-server', ...Object.entries(CONFIG).map(([key, value]) => `--config=${key}=${JSON.stringify(value)}`)],
  env: { CODEX_HOME: '/var/tmp/codex', HARNESS_MODEL_KEY: '{{api_key}}' },
  tools: { exec_command: 'command', write_stdin: 'command', apply_patch: 'edit' },
  host_tools: {},
};
