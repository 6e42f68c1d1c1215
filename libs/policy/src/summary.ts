import { oneLine, visible, type BudgetOperation, type Operation, type ToolOperation } from '@harness/contracts';

const MAX_CHARS = 200;

function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2).replace(/(\.\d\d\d*?)0+$/, '$1')}`;
}

const AMOUNT: Record<BudgetOperation['limit'], (amount: number) => string> = {
  max_cost_usd: dollars,
  max_model_calls: (calls) => `${calls} model ${calls === 1 ? 'call' : 'calls'}`,
  max_wall_seconds: (seconds) => (seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`),
};

function describeBudget({ limit, account, ceiling, used, increase }: BudgetOperation): string {
  const amount = AMOUNT[limit];
  const budget = account.startsWith('day-') ? "the day's budget" : "the session's budget";
  return `Add ${amount(increase)} to ${budget} of ${amount(ceiling)} (${amount(used)} used)`;
}

function describeTool({ kind, tool, cwd, command, paths, input, connector }: ToolOperation): string {
  if (connector) return `Call ${connector.name}.${connector.method} ${JSON.stringify(input) ?? ''}`;
  if (kind === 'program') return `Run the program ${command?.trim()}`;
  if (command !== undefined) return `Run ${command.trim()}`;
  if (kind === 'other' || kind === 'connector' || kind === 'command' || paths.length === 0)
    return `Use ${tool} ${JSON.stringify(input) ?? ''}`;
  const names = paths.map((path) => (path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path));
  return `${{ read: 'Read', edit: 'Edit', delete: 'Delete' }[kind]} ${names.join(', ')}`;
}

function describe(operation: Operation): string {
  if (operation.kind === 'budget') return describeBudget(operation);
  if (operation.kind !== 'apply') return describeTool(operation);
  const count = operation.files.length;
  return `Apply changes to ${count} ${count === 1 ? 'file' : 'files'} in ${operation.folder}`;
}

/** One line for the inbox. A line break shows as `⏎`, since in a command it starts another, and a cut as `…`. */
export function summarize(operation: Operation): string {
  const text = describe(operation)
    .replace(/[\p{Zs}\t]+/gu, ' ')
    .slice(0, MAX_CHARS * 4);
  return oneLine(visible(text).replaceAll('\n', ' ⏎ '), MAX_CHARS);
}
