import { HarnessError } from '@harness/contracts';
import type { Runtime } from '@harness/runtimes';
import { launchCommand } from '../launch-command.js';
import { claudeDialect, olderClaudeDialect } from './claude-dialect.js';
import type { Dialect } from './dialect.js';
import { geminiDialect } from './gemini-dialect.js';

const DIALECTS = new Map<string, Dialect>([
  [
    'generic',
    { launch: launchCommand, instructed_by_message: true, refusal: { by: 'message' }, leaves_commands: true },
  ],
  ['claude', claudeDialect],
  ['claude-0.23', olderClaudeDialect],
  ['gemini', geminiDialect],
]);

export function dialectOf({ id, dialect: name }: Runtime): Dialect {
  const dialect = DIALECTS.get(name);
  if (dialect) return dialect;
  const names = [...DIALECTS.keys()].join(', ');
  throw new HarnessError('invalid_settings', `The registry gives ${id} the dialect "${name}". Use one of: ${names}.`);
}
