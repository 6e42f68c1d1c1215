import { confirm } from '@clack/prompts';
import { visibleLine } from '@harness/client';
import { visible, type PersonalSource } from '@harness/contracts';
import type { Command } from 'commander';
import type { ImportOptions } from '../commands/import.js';
import { connect } from '../connection/connect.js';
import { print, wantsJson } from '../output.js';
import { atTerminal, screen } from '../terminal.js';
import { indent, table } from '../text/style.js';
import { collect, type Found } from './collect.js';

/** Instructions go into every task, so they are shown whole. */
function foundText({ files, left_out }: Found): string {
  const instructions = files.filter(({ path }) => !path.includes('/'));
  return [
    ...instructions.map(
      ({ from, content }) => `${visibleLine(from)}:\n${indent(visible(content.toString().trim()), '  ')}\n`,
    ),
    ...(files.length > 0
      ? [
          table(
            ['FILE', 'BYTES'],
            files.map(({ from, content }) => [from, String(content.length)]),
          ),
        ]
      : []),
    ...left_out.map(({ from, reason }) => `Left out ${visibleLine(from)}: ${reason}.`),
    '',
  ].join('\n');
}

async function agrees(): Promise<boolean> {
  const message = 'Give these to every agent, in place of any earlier import?';
  return (await confirm({ message, initialValue: false, output: screen() })) === true;
}

export async function runImport(
  source: PersonalSource,
  { dryRun, remove, requestId }: ImportOptions,
  command: Command,
): Promise<void> {
  const client = dryRun ? undefined : connect('decision');
  if (remove) {
    await client?.import_personal({ source, files: [], request_id: requestId });
    return print(command, { source, removed: true }, () => `The host holds nothing from ${source} now.`);
  }

  const found = await collect(source, process.env);
  const asking = atTerminal() && client !== undefined && found.files.length > 0;
  if (asking || !wantsJson(command)) (asking ? screen() : process.stdout).write(foundText(found));
  const imported = client !== undefined && found.files.length > 0 && (!asking || (await agrees()));
  if (imported) {
    const files = found.files.map(({ path, content, executable }) => ({
      path,
      content_base64: content.toString('base64'),
      executable,
    }));
    await client.import_personal({ source, files, request_id: requestId });
  }

  const files = found.files.map(({ from, path, content }) => ({ from, path, bytes: content.length }));
  print(command, { source, imported, files, left_out: found.left_out }, () => {
    if (files.length === 0) return `Found no personal instructions, skills or commands of ${source}.`;
    return imported ? 'Imported. Agents get these from their next start.' : 'Nothing was imported.';
  });
}
