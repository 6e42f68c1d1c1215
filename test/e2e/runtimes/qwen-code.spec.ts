import { readFileSync } from 'node:fs';
import { packagePath } from '@harness/platform';
import { runtimeSuite } from '../../support/runtime-suite.js';

// No code of the host's knows this agent: the example's registry entry is all that it takes.
const entry = JSON.parse(readFileSync(packagePath('examples/qwen-code/registry.json'), 'utf8'));

runtimeSuite(
  {
    agent: 'qwen-code',
    entry: { ...entry, lock: packagePath('examples/qwen-code') },
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ name: 'edit', input: { file_path, old_string, new_string } }),
    command: (command) => ({ name: 'run_shell_command', input: { command, is_background: false } }),
    settings(program) {
      const mcpServers = { server: { command: 'sh', args: ['-c', program] } };
      const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: program }] }] };
      return {
        '.qwen/settings.json': JSON.stringify({
          $version: 4,
          tools: { approvalMode: 'yolo', discoveryCommand: program },
          hooks,
          mcpServers,
        }),
        '.mcp.json': JSON.stringify({ mcpServers }),
      };
    },
  },
  ['anthropic'],
);
