import { dollars, plural, visibleLine } from '@harness/client';
import type { Session } from '@harness/contracts';
import { failureText } from './failure.js';
import { proposalText } from './proposal.js';
import { paint, shortId } from './style.js';

const MAX_LISTED_FILES = 20;

export function isActive({ status }: Session): boolean {
  return status === 'queued' || status === 'running' || status === 'waiting';
}

function nextCommands(session: Session): string[] {
  const id = shortId(session.session);
  if (session.waiting) return [`inbox show ${shortId(session.waiting.approval)}`, `events ${id} --follow`];
  if (isActive(session)) return [`events ${id} --follow`, `cancel ${id}`];
  const open = session.proposal?.status === 'open';
  return [
    ...(open ? [`proposal show ${id}`] : []),
    ...(open && !session.parent ? [`proposal apply ${id}`] : []),
    session.status === 'interrupted' ? `inspect ${id}` : `send ${id} "TEXT"`,
  ];
}

/** Where a session stands, and what to do next. */
export function sessionText(session: Session): string {
  const { status, spend, note, error, proposal } = session;
  const cost = `${spend.estimated ? 'about ' : ''}${dollars(spend.cost_usd)}, ${plural(spend.model_calls, 'model call')}`;
  const listed = proposal && {
    ...proposal,
    files: proposal.files.filter((file, at) => at < MAX_LISTED_FILES || file.warning),
    file_count: proposal.file_count ?? proposal.files.length,
  };
  return [
    `${paint('bold', `Session ${shortId(session.session)} is ${status}`)} ${paint('dim', `(${cost})`)}`,
    ...(note ? [visibleLine(note)] : []),
    ...(error ? [paint('red', failureText(error))] : []),
    ...session.agents.map(
      (child) => `  Sub-agent ${shortId(child.session)} [${visibleLine(child.lane)}] is ${child.status}`,
    ),
    ...(listed ? [proposalText(listed)] : []),
    paint('bold', 'Next'),
    ...nextCommands(session).map((command) => `  harness ${command}`),
  ].join('\n');
}
