import { dollars, timeAgo, visibleLine } from '@harness/client';
import { oneLine, type Approval, type Output, type Spend } from '@harness/contracts';
import { fileCount } from './proposal.js';
import { shortId, table } from './style.js';

const TITLE_CHARS = 60;

export function sessionsText({ sessions, next_cursor }: Output<'list_sessions'>, all: boolean): string {
  if (sessions.length === 0) return 'No sessions. Start one with `harness run "TASK"`.';
  const rows = sessions.map(({ session, status, created_at, spend, proposal, title }) => [
    shortId(session),
    status,
    timeAgo(created_at, Date.now()),
    dollars(spend.cost_usd),
    proposal ? `${fileCount(proposal)}, ${proposal.status}` : '-',
    oneLine(title, TITLE_CHARS),
  ]);
  const more = next_cursor
    ? `\n\nMore: harness sessions${all ? ' --all' : ''} --cursor ${visibleLine(next_cursor)}`
    : '';
  return table(['SESSION', 'STATUS', 'STARTED', 'COST', 'PROPOSAL', 'TITLE'], rows) + more;
}

export function approvalsText(approvals: Approval[]): string {
  if (approvals.length === 0) return 'Nothing waits for you.';
  const rows = approvals.map(({ id, session, status, kind, requested_at, summary }) => [
    shortId(id),
    shortId(session),
    status,
    timeAgo(requested_at, Date.now()),
    kind,
    summary,
  ]);
  const next = 'A summary may be cut short. `harness inbox show ID` shows the whole operation.';
  return `${table(['ID', 'SESSION', 'STATUS', 'ASKED', 'KIND', 'SUMMARY'], rows)}\n\n${next}`;
}

export function spendText({ days, sessions }: Output<'get_spend'>): string {
  if (days.length + sessions.length === 0) return 'Nothing has been spent.';
  const headings = ['COST', 'LIMIT', 'CALLS', 'TOKENS IN', 'TOKENS OUT'];
  const figures = (row: Spend & { max_cost_usd: number }): string[] => [
    (row.estimated ? '~' : '') + dollars(row.cost_usd),
    dollars(row.max_cost_usd),
    ...[row.model_calls, row.input_tokens, row.output_tokens].map(String),
  ];
  const byDay = days.map((row) => [row.day, ...figures(row)]);
  const bySession = sessions.map((row) => [shortId(row.session), ...figures(row), oneLine(row.title, TITLE_CHARS)]);
  return [
    table(['DAY (UTC)', ...headings], byDay),
    table(['SESSION', ...headings, 'TITLE'], bySession),
    ...([...days, ...sessions].some((row) => row.estimated) ? ['~ includes an estimate for a request cut short.'] : []),
  ].join('\n\n');
}

export function tokensText(tokens: Output<'list_tokens'>['tokens']): string {
  if (tokens.length === 0) return 'No tokens. Make one with `harness token create --role client`.';
  const rows = tokens.map(({ id, role, created_at, name }) => [id, role, timeAgo(created_at, Date.now()), name]);
  return table(['ID', 'ROLE', 'CREATED', 'NAME'], rows);
}
