import type { Command } from 'commander';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<{ json?: boolean }>().json === true;
}

/** Prints a command's result: one JSON value under `--json`, else the text. */
export function print(command: Command, value: unknown, text: () => string): void {
  process.stdout.write(`${wantsJson(command) ? JSON.stringify(value) : text()}\n`);
}
