import { z } from 'zod';
import { defineTool, type HostTool } from './host-tool.js';

const MAX_COMMAND_BYTES = 100_000;

export const shellTool: HostTool = defineTool({
  name: 'run_command',
  path: 'shell.run',
  parameters: ['command'],
  kind: 'command',
  effect: 'once',
  description: 'Runs a bash command in the working directory. A non-zero exit_code is a result, and does not throw.',
  input: {
    command: z
      .string()
      .min(1)
      .refine((text) => !text.includes('\0'), 'It cannot hold a NUL character.')
      .refine(
        (text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES,
        `It can have at most ${MAX_COMMAND_BYTES} bytes.`,
      ),
    stdin: z.string().default(''),
    timeout_seconds: z.number().positive().max(1500).default(300),
  },
  output: z.object({
    exit_code: z.number(),
    stdout: z.string(),
    stderr: z.string(),
    timed_out: z.boolean().optional(),
    truncated: z.boolean().optional().describe('The middle of an output over 1 MB is left out.'),
  }),
  text: ({ exit_code, stdout, stderr }) =>
    [stdout, stderr, exit_code && `Exit code ${exit_code}`].filter(Boolean).join('\n'),
  plan: async ({ command, stdin, timeout_seconds }, draft) => ({
    command,
    execute: ({ signal }) => draft.runCommand({ command, stdin, timeout_ms: timeout_seconds * 1000, signal }),
  }),
});
