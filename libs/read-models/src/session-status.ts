import type { Session, SessionStatus, TurnOutcome } from '@harness/contracts';
import type { DraftDoc, RunDoc, RunPhase, SessionDoc } from './tables.js';

export interface SessionFacts {
  id: string;
  session: SessionDoc;
  run?: RunDoc & { phase: RunPhase };
  draft?: DraftDoc;
  /** Why it is in the queue, if it is. */
  queued?: string;
  /** The newest pending approval of its own, or of a sub-agent at any depth. An apply comes last. */
  pending?: { kind: string };
}

const statusAfter: Record<TurnOutcome, SessionStatus> = {
  completed: 'idle',
  cancelled: 'idle',
  stopped: 'stopped',
  failed: 'failed',
  unknown: 'interrupted',
};

/** The one place that says what state a session is in. */
export function statusOf({ session, run, queued, pending }: SessionFacts): SessionStatus {
  if (session.turn === undefined) {
    const status = statusAfter[session.last?.outcome ?? 'completed'];
    // Its own sandbox may be gone while a sub-agent's is not.
    if (session.stop === 'stopping' && status === 'stopped') return 'running';
    return session.stop === 'stopped' ? 'stopped' : status;
  }
  if (pending && pending.kind !== 'apply') return 'waiting';
  return queued !== undefined || run?.phase === 'lost' ? 'queued' : 'running';
}

/** What a reader should know beside the status, and what to do about it. */
export function noteOf(facts: SessionFacts): Session['note'] {
  const { id, session, run, draft, queued } = facts;
  const status = statusOf(facts);
  const left_out = draft?.proposal ? [] : (draft?.left_out ?? []).slice(0, 5).map(({ path }) => path);
  const isRoot = session.spec.ancestors.length === 0;
  const notes = [
    isRoot && session.spec.folder === undefined && 'No folder was given, so the draft started empty.',
    queued,
    run?.phase === 'claimed' && run.progress,
    session.stop === 'stopping' && 'It is stopping.',
    status === 'idle' && session.last?.outcome === 'cancelled' && 'The last turn was cancelled.',
    run?.phase === 'lost'
      ? `Its runner is gone, and its sandbox is not yet confirmed stopped. See "harness inspect ${id}".`
      : status === 'interrupted' && 'Nothing was sent again. Send a new message to go on.',
    session.queued_messages > 0 && `Messages waiting for their turn: ${session.queued_messages}.`,
    draft?.proposal?.status === 'rejected' && 'Its proposal was rejected.',
    !draft?.proposal &&
      draft?.last_applied &&
      `Its changes have been ${isRoot ? 'applied' : "merged into its parent's draft"}.`,
    left_out.length > 0 && `These are in the draft, but no proposal can carry them: ${left_out.join(', ')}.`,
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}
