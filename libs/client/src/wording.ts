import { visible, type BudgetOperation } from '@harness/contracts';

/** For a name or a title, in which a line break could pass for a line of ours. */
export function visibleLine(text: string): string {
  return visible(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Keeps fractions of a cent below one dollar, where a whole task may cost less than a cent. */
export function dollars(amount: number): string {
  return `$${amount < 1 ? amount.toFixed(4).replace(/0{1,2}$/, '') : amount.toFixed(2)}`;
}

export function inUnitOf(limit: BudgetOperation['limit'], amount: number): string {
  if (limit === 'max_cost_usd') return dollars(amount);
  return plural(Math.round(amount), limit === 'max_model_calls' ? 'model call' : 'second');
}

export function timeAgo(time: string, nowMs: number): string {
  const minutes = Math.floor((nowMs - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${plural(Math.floor(minutes / 1440), 'day')} ago`;
}
