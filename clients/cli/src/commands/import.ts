import type { PersonalSource } from '@harness/contracts';
import { Argument, Option, type Command } from 'commander';
import { writeCommand, type WriteOptions } from './options.js';

export interface ImportOptions extends WriteOptions {
  dryRun?: boolean;
  remove?: boolean;
}

export function registerImportCommand(program: Command): void {
  writeCommand(program, 'import', 'give every agent your own instructions, skills and commands')
    .addArgument(new Argument('<source>', 'the agent that holds them now').choices(['claude-code', 'codex']))
    .option('--dry-run', 'only show what would be imported')
    .addOption(new Option('--remove', 'forget the earlier import').conflicts('dryRun'))
    .action(async (source: PersonalSource, options: ImportOptions, command: Command) => {
      const { runImport } = await import('../import/run-import.js');
      await runImport(source, options, command);
    });
}
