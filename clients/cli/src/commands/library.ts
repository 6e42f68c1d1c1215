import { resolve } from 'node:path';
import { visibleLine } from '@harness/client';
import { HarnessError } from '@harness/contracts';
import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { print } from '../output.js';
import { entryText, libraryText } from '../text/library.js';
import { wholeNumber, writeCommand, type WriteOptions } from './options.js';

const FOLDER = ['--folder <dir>', 'a folder of the project (default: here)'] as const;

/** The host knows a project by its real path. One that is gone may still have a library. */
function realFolder(folder = '.'): string {
  const { existsSync, realpathSync } = process.getBuiltinModule('node:fs');
  return existsSync(folder) ? realpathSync(folder) : resolve(folder);
}

async function show(name: string, options: { folder?: string; version?: number }, command: Command): Promise<void> {
  const folder = realFolder(options.folder);
  const [entry] = (await connect().list_library({ name, folder, version: options.version })).entries;
  if (!entry)
    throw new HarnessError('not_found', `The library of ${folder} has no ${name}. See \`harness library list\`.`);
  print(command, entry, () => entryText(entry));
}

export function registerLibraryCommands(program: Command): void {
  const library = program.command('library').description('see the notes and snippets that agents have kept');
  library
    .command('list')
    .description('list the entries of every project')
    .option('--folder <dir>', 'only those of the project that holds this folder')
    .action(async ({ folder }: { folder?: string }, command: Command) => {
      const result = await connect().list_library({ folder: folder && realFolder(folder) });
      print(command, result, () => libraryText(result));
    });

  library
    .command('show <name>')
    .description("show an entry's versions and its text")
    .option(...FOLDER)
    .option('--version <number>', 'the version whose text to show (default: the latest)', wholeNumber)
    .action(show);

  writeCommand(library, 'forget <name>', 'take an entry, with all its versions, out of the library')
    .option(...FOLDER)
    .action(async (name: string, { folder, requestId }: WriteOptions & { folder?: string }, command: Command) => {
      const entry = await connect().forget_library_entry({ name, folder: realFolder(folder), request_id: requestId });
      print(command, entry, () => visibleLine(`Forgot the ${entry.kind} ${entry.name} of ${entry.project}.`));
    });
}
