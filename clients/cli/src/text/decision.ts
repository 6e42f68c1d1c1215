import { visibleLine } from '@harness/client';
import type { Approval } from '@harness/contracts';
import { failureText } from './failure.js';

/** How a request that no longer waits was answered. */
export function decisionText({ summary, decision, result }: Approval): string {
  if (!decision) return `Withdrawn: ${visibleLine(summary)}`;
  const reason = decision.reason ? ` (${decision.reason})` : '';
  const line = visibleLine(`${decision.approved ? 'Approved' : 'Refused'} by ${decision.by}${reason}: ${summary}`);
  return result?.error ? `${line}\n${failureText(result.error)}` : line;
}
