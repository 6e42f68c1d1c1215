import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { HarnessError } from '@harness/contracts';
import { hasCode } from './file-errors.js';

const TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_MEGABYTES = 500;
const MAX_ERROR_CHARS = 2000;

export interface ProgramOptions {
  env?: Record<string, string | undefined>;
  stdio?: StdioOptions;
  /** Whether an exit code is an answer and no failure. Default: only 0 is. */
  accepts?: (code: number) => boolean;
}

export interface Outcome {
  code: number;
  output: Buffer;
}

/** Starts a program with none of this process's environment but its PATH. */
export function start(
  program: string,
  args: string[],
  { env, stdio, accepts }: ProgramOptions,
): { child: ChildProcess; outcome: Promise<Outcome> } {
  const child = spawn(program, args, { cwd: '/', env: { PATH: process.env.PATH, ...env }, stdio });
  const timer = setTimeout(() => child.kill(), TIMEOUT_MS).unref();
  const outcome = new Promise<Outcome>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    let errors = '';
    child.stdout?.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_OUTPUT_MEGABYTES * 1e6) return void chunks.push(chunk);
      child.kill();
      const message = `The change is over ${MAX_OUTPUT_MEGABYTES} MB. Have the agent undo or ignore its largest files.`;
      reject(new HarnessError('too_large', message));
    });
    child.stderr?.on('data', (chunk: Buffer) => (errors = (errors + chunk.toString()).slice(-MAX_ERROR_CHARS)));
    // A program that stops reading says why in its exit code.
    child.stdin?.on('error', () => {});
    child.on('error', (error) => {
      const missing = new HarnessError('missing_program', `Drafts need ${program}. Install it, then try again.`);
      reject(hasCode(error, 'ENOENT') ? missing : error);
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0 || (code !== null && accepts?.(code))) resolve({ code, output: Buffer.concat(chunks) });
      else reject(new Error(`${program} ${args[0]} failed (${code ?? signal}): ${errors.trim()}`));
    });
  });
  return { child, outcome };
}
