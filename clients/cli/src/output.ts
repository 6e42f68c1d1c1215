import type { Command } from 'commander';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<{ json?: boolean }>().json === true;
}

/** JSON leaves the C1 controls as they are, and a terminal obeys them. */
function inertJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
}

/** Prints a command's result: one JSON value under `--json`, else the text. */
export function print(command: Command, value: unknown, text: () => string): void {
  process.stdout.write(`${wantsJson(command) ? inertJson(value) : text()}\n`);
}
