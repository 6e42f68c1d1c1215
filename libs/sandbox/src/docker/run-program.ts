import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const TIMEOUT_MS = 10 * 60_000;

export async function runProgram(program: string, ...args: string[]): Promise<void> {
  await promisify(execFile)(program, args, { timeout: TIMEOUT_MS });
}
