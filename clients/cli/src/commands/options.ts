import { resolve } from 'node:path';
import { HarnessError } from '@harness/contracts';
import { InvalidArgumentError, type Command } from 'commander';

export interface WriteOptions {
  requestId?: string;
}

/** Adds a subcommand that changes something. */
export function writeCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--request-id <id>', 'any unique text; repeating it returns the first result and does nothing more');
}

export function folderOf(option = '.'): string {
  // An unset shell variable must not stand for the working directory.
  if (option === '') throw new HarnessError('invalid_input', '--folder is empty. Name a folder, or leave it out.');
  return resolve(option);
}

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (Number.isFinite(value) && value > 0) return value;
  throw new InvalidArgumentError('It must be a number above 0.');
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}
