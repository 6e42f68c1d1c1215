import type { Failure } from '@harness/contracts';
import { takesWork, turnInFlight, type Run, type RunCommand, type RunTurn, type TurnEnd } from '@harness/runs';
import type { Demand } from '../queue/queue.decider.js';
import { timeLeftMs, type Session, type SessionEvent } from './session.state.js';

const MAX_RUNS_A_TURN = 3;
/** Further messages wait for a turn of their own. */
const MAX_OFFERS_A_TURN = 20;

const NEVER_BEGAN: Failure = {
  code: 'run_lost',
  message: `The runner stopped ${MAX_RUNS_A_TURN} times before this turn began. See "harness service logs".`,
};

/** An event for the session, a command for its run, or word that it needs a new run. */
export type Step = { event: SessionEvent } | { command: RunCommand } | 'request_run';

/** Where a session's sub-agents stand. */
export interface Children {
  /** Those that it waits for, and that are not at rest. */
  busy: Set<string>;
  /** Something under it is not yet confirmed stopped. */
  stopping: boolean;
}

/** Whether it will do nothing more by itself, and its proposal has been taken. */
export function atRest({ turn, queued, held, stop }: Session, run: Run | undefined): boolean {
  return !turn && (queued.length === 0 || held) && stop !== 'stopping' && run?.phase !== 'lost';
}

function finishedWaits({ waits }: RunTurn, { busy }: Children): string[] {
  return Object.entries(waits).flatMap(([wait, sessions]) => (sessions.some((id) => busy.has(id)) ? [] : wait));
}

/** Whether something that the turn waited for has come. */
function canResume(turn: RunTurn, children: Children): boolean {
  return turn.questions.some((q) => q.decision && !q.released) || finishedWaits(turn, children).length > 0;
}

function needsOf(turn: RunTurn | undefined, children: Children): Demand['needs'] {
  if (!turn || canResume(turn, children)) return 'slot';
  if (Object.keys(turn.waits).length > 0) return 'children';
  return turn.questions.some((q) => !q.decision) ? 'person' : 'slot';
}

export function demandOf(session: Session, run: Run | undefined, children: Children): Demand {
  const sandbox = !run || run.phase === 'ended' ? 'none' : takesWork(run) ? 'alive' : 'leaving';
  const turn = turnInFlight(run);
  // A slot is kept until the sandbox is confirmed gone, and none is taken meanwhile.
  if (sandbox === 'leaving') return { needs: session.slot_ms === undefined ? 'none' : 'slot', sandbox, urgent: false };
  if (!session.turn) return { needs: 'none', sandbox, urgent: false };

  const [parent] = session.spec.ancestors;
  return { needs: needsOf(turn, children), sandbox, urgent: turn !== undefined || parent !== undefined, parent };
}

function stepOfTurn(
  session: Session,
  turn: NonNullable<Session['turn']>,
  run: Run | undefined,
  children: Children,
  now_ms: number,
): Step | undefined {
  const [ending = turn.turn] = turn.joined;
  const end = (data: TurnEnd): Step => ({ event: { type: 'turn.ended', data: { turn: ending, ...data } } });
  const open = run && run.phase !== 'ended' ? run : undefined;
  const assigned = run?.turn?.id === turn.turn ? run.turn : undefined;
  const time_left_ms = timeLeftMs(session, now_ms);

  const offers = assigned?.offers ?? [];
  const taken = session.queued.find((message) => offers.some((offer) => offer.turn === message.turn && offer.taken));
  if (taken) return { event: { type: 'turn.started', data: { turn: taken.turn, joins: turn.turn } } };
  if (assigned?.end) return end(assigned.end);
  if (session.stop === 'stopping') return open ? undefined : end({ outcome: 'stopped' });
  if (turn.cancelled) {
    if (!open || !assigned) return end({ outcome: 'cancelled' });
    return assigned.cancelled ? undefined : { command: { type: 'cancel' } };
  }
  if (assigned && open?.takes_offers && offers.length < MAX_OFFERS_A_TURN) {
    const fresh = session.queued.find((message) => !offers.some((offer) => offer.turn === message.turn));
    if (fresh) return { command: { type: 'offer', ...fresh } };
  }
  if (session.slot_ms === undefined || (open && !takesWork(open))) return undefined;
  if (!open) return turn.runs < MAX_RUNS_A_TURN ? 'request_run' : end({ outcome: 'failed', error: NEVER_BEGAN });
  if (!assigned) return { command: { type: 'assign', turn: turn.turn, text: turn.text, time_left_ms } };
  if (!canResume(assigned, children)) return undefined;
  return { command: { type: 'resume', time_left_ms, waits: finishedWaits(assigned, children) } };
}

/**
 * The one thing that is due next for a session, if any. It looks only at where the session and its run stand, and
 * not at what just happened, so messages that come late, twice or out of order cannot mislead it.
 */
export function nextStep(session: Session, run: Run | undefined, children: Children, now_ms: number): Step | undefined {
  if (run?.lost_ms !== undefined && run.lost_ms > (session.slot_ms ?? Infinity)) {
    return { event: { type: 'session.time_forgiven', data: { until_ms: run.lost_ms } } };
  }
  const stopping = session.stop === 'stopping';
  if (stopping && run && takesWork(run)) return { command: { type: 'stop', reason: 'user' } };

  const step = session.turn && stepOfTurn(session, session.turn, run, children, now_ms);
  if (step) return step;

  const [next] = session.queued;
  if (!session.turn && stopping && !children.stopping && (!run || run.phase === 'ended')) {
    return { event: { type: 'session.stopped', data: {} } };
  }
  if (!session.turn && !stopping && next && !session.held) {
    return { event: { type: 'turn.started', data: { turn: next.turn } } };
  }
  if (session.slot_ms !== undefined && demandOf(session, run, children).needs !== 'slot') {
    return { event: { type: 'session.slot_freed', data: {} } };
  }
  return undefined;
}
