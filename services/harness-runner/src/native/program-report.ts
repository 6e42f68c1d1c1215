import { callsOf, outcomeText, rollbackOrder, type Journal, type ProgramOutcome } from '@harness/code-mode';
import { oneLine, type ExecReport } from '@harness/contracts';
import { clip } from './clip.js';
import type { Report } from './conversation.aggregate.js';

const LISTED_CALLS = 20;
const MAX_REPORT_CHARS = 50_000;

function listed(calls: { path: string; input: unknown }[]): string {
  const lines = calls
    .slice(0, LISTED_CALLS)
    .map(({ path, input }) => `- ${path} ${oneLine(JSON.stringify(input), 120)}`);
  return [...lines, ...(calls.length > LISTED_CALLS ? [`- and ${calls.length - LISTED_CALLS} more`] : [])].join('\n');
}

/** A program may catch an `unknown` and say nothing of it, so the host does. */
function unknownCalls(journal: Journal): string[] {
  const unknown = [...callsOf(journal).values()].filter(({ started, outcome }) =>
    outcome ? outcome.status === 'failed' && outcome.error.code === 'unknown' : started,
  );
  const lead = 'The outcome of these calls is unknown. They may have taken effect, and were not run again:';
  return unknown.length > 0 ? [`${lead}\n${listed(unknown)}`] : [];
}

/** How a program went, for the model. One that failed also says what it had done by then. */
export function modelReport(program: number, outcome: ProgramOutcome, journal: Journal): Report {
  const ok = outcome.status === 'completed';
  const done = ok ? [] : rollbackOrder(journal).filter((call) => call.outcome?.status === 'ok');
  const effects = `Program ${program} had made these calls, newest first:\n${listed(done)}`;
  const parts = [clip(outcomeText(outcome), MAX_REPORT_CHARS), ...(done.length > 0 ? [effects] : [])];
  return { ok, text: clip([...parts, ...unknownCalls(journal)].join('\n\n'), Infinity) };
}

/** How a program went, for a caller who ran it with no model. */
export function execReport(outcome: ProgramOutcome, journal: Journal): Report {
  const ok = outcome.status === 'completed';
  const logs = [...outcome.logs, ...unknownCalls(journal)];
  if (ok && outcome.truncated) logs.push('The result is cut. The variable last_result has all of it.');
  const report: ExecReport = ok
    ? { result: outcome.result, logs }
    : { result: null, logs, error: { code: 'program_failed', message: outcomeText({ ...outcome, logs: [] }) } };
  return { ok, text: JSON.stringify(report) };
}
