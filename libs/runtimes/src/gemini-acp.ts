import type { RuntimeEntry } from './runtime.js';

export const geminiAcp: RuntimeEntry = {
  id: 'gemini-acp',
  package: '@google/gemini-cli',
  version: '0.72.0',
  lock: 'gemini-acp@0.72.0',
  dialect: 'gemini',
  wire: 'gemini',
  entry: 'node_modules/@google/gemini-cli/bundle/gemini.js',
  args: ['--acp', '--model', '{{wire_alias}}'],
  env: {
    GOOGLE_GEMINI_BASE_URL: '{{model_url}}',
    GEMINI_API_KEY: '{{api_key}}',
    // Otherwise it starts a second copy of itself, with a larger heap.
    GEMINI_CLI_NO_RELAUNCH: 'true',
    // The host may hold a request for hours, while a person decides on more budget.
    GEMINI_API_HEADERS_TIMEOUT_MS: String(2 ** 31 - 1),
  },
  tools: {
    read_file: 'read',
    list_directory: 'read',
    glob: 'read',
    grep_search: 'read',
    write_file: 'edit',
    replace: 'edit',
    run_shell_command: 'command',
  },
};
