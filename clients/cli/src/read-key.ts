import { isCancel, password } from '@clack/prompts';
import { HarnessError } from '@harness/contracts';
import { screen } from './terminal.js';

const MAX_KEY_BYTES = 8192;
const HOW = 'Type it at the prompt of `harness auth set PROVIDER`, or pipe it in.';

async function typed(): Promise<string> {
  const key = await password({ message: 'API key', output: screen() });
  return isCancel(key) ? '' : (key ?? '');
}

async function piped(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > MAX_KEY_BYTES) throw new HarnessError('too_large', `That is too long for a key. ${HOW}`);
  }
  return bytes.toString();
}

export async function readKey(onCommandLine: boolean): Promise<string> {
  if (onCommandLine) {
    throw new HarnessError('invalid_input', `A key on the command line stays in the shell's history. ${HOW}`);
  }
  // `trim` also takes off a byte order mark.
  const key = (await (process.stdin.isTTY ? typed() : piped())).trim();
  if (key === '') throw new HarnessError('invalid_input', `No key was given. ${HOW}`);
  if (/[^!-~]/.test(key)) throw new HarnessError('invalid_input', 'A key is one word of ASCII. Give the key alone.');
  return key;
}
