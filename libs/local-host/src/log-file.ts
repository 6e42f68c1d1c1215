import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

const MAX_BYTES = 5 * 2 ** 20;

/** `logs/NAME.log` in a home. When it is full it becomes `NAME.log.1`, which replaces the one before. */
export class LogFile {
  readonly path: string;

  constructor(home: string, name: string) {
    this.path = join(home, 'logs', `${name}.log`);
  }

  append(output: string | Uint8Array): void {
    try {
      const size = statSync(this.path, { throwIfNoEntry: false })?.size;
      if (size === undefined) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      else if (size >= MAX_BYTES) renameSync(this.path, `${this.path}.1`);
      appendFileSync(this.path, output, { mode: 0o600 });
    } catch {
      // A full disk costs log lines. It must not end the supervisor, and with it every process.
    }
  }

  /** Adds a line of the supervisor's own among the process's output. */
  note(text: string): void {
    this.append(`${new Date().toISOString()} supervisor: ${text}\n`);
  }

  tail(lines: number): string[] {
    const text = [`${this.path}.1`, this.path].map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : ''));
    return text.join('').split('\n').filter(Boolean).slice(-lines);
  }
}
