import type { Session } from '@harness/contracts';
import { PAGE_BYTES, pageLength, weightOf, within } from '../operations/page-size.js';
import { abridge } from '../operations/page.operations.js';

const PROGRESS_BYTES = 6000;
const CUT = '\n…[cut: read_events has the whole answer, in its turn.ended event]';

/** Cuts what has no bound in a session, and marks each cut, so that the result stays within a page. */
export function fitSession(session: Session): Session {
  const { answer = '', proposal, progress } = session;
  const rest = {
    ...session,
    answer: undefined,
    proposal: proposal && abridge(proposal),
    progress: within(progress.toReversed(), PROGRESS_BYTES).reverse(),
  };
  const bytes = Buffer.from(answer.slice(0, PAGE_BYTES));
  const length = pageLength(bytes, false, Math.max(1000, PAGE_BYTES - weightOf(rest)));
  return { ...rest, answer: length === bytes.length ? session.answer : bytes.toString('utf8', 0, length) + CUT };
}

/** A list says which sessions there are. `get_session` has each one's answer and files. */
export function briefSession({ answer: _answer, note: _note, proposal, ...session }: Session): Session {
  const file_count = proposal?.files.length;
  return { ...session, proposal: proposal && { ...proposal, files: [], left_out: undefined, file_count } };
}
