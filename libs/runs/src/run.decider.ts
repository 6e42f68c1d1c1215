import { HarnessError, type Decision, type Failure } from '@harness/contracts';
import {
  outlivesHolder,
  takesWork,
  turnInFlight,
  type Question,
  type Run,
  type RunEvent,
  type RunRequest,
  type RunTerms,
  type StopReason,
  type TurnEnd,
} from './run.state.js';

/** From the session service, or from a runner that does not hold the run. One that no longer applies does nothing. */
type OutsideCommand =
  | { type: 'claim'; runner: string; holder: string; terms: RunTerms }
  /** Its sandbox is confirmed gone. `mark` changes whenever the turn has come further. */
  | { type: 'reclaim'; holder: string; mark: string }
  | { type: 'offer'; turn: string; text: string }
  | { type: 'assign'; turn: string; text: string; time_left_ms: number }
  | { type: 'cancel' }
  | { type: 'answer'; approval: string; decision: Decision }
  | { type: 'resume'; time_left_ms: number; waits?: string[] }
  | { type: 'stop'; reason: StopReason }
  | { type: 'expire' }
  | { type: 'settle'; abandoned?: boolean };

/** From the runner that holds the run. Each records an intent or a result, and is refused from an older epoch. */
export type HolderCommand =
  | { type: 'progress'; text: string }
  | { type: 'ready' }
  | { type: 'prompt'; turn: string; conversation: string }
  | { type: 'ask'; question: Question }
  | { type: 'wait'; wait: string; sessions: string[] }
  | { type: 'take'; turn: string }
  | { type: 'deliver'; approval: string; digest?: string }
  | { type: 'drop'; approval: string }
  | { type: 'finish'; end: TurnEnd }
  | { type: 'end'; error?: Failure; orderly?: boolean };

export type RunCommand = ({ type: 'request' } & RunRequest) | OutsideCommand | (HolderCommand & { epoch: number });

const LOST: Failure = {
  code: 'run_lost',
  message: 'The runner stopped during this turn, so nobody saw how it ended. Its work so far is a partial proposal.',
};

const MAX_STALLS = 5;
const MAX_RECOVERIES = 100;

const CRASH_LOOP: Failure = {
  code: 'run_lost',
  message: 'The runner kept stopping during this turn, so it was given up. See "harness service logs".',
};

/** Throws `stale_epoch` unless the run is held under this epoch. */
export function fence(run: Run | undefined, epoch: number): asserts run is Run {
  if (run?.holder === undefined || run.epoch !== epoch) {
    throw new HarnessError('stale_epoch', 'This run has ended, or was taken from its runner.');
  }
}

function dropQuestions(run: Run): RunEvent[] {
  return (run.turn?.questions ?? []).map(({ approval }) => ({ type: 'run.question_dropped', data: { approval } }));
}

function finish(run: Run, end: TurnEnd): RunEvent[] {
  if (!run.turn || run.turn.end) return [];
  return [...dropQuestions(run), { type: 'run.turn_finished', data: { turn: run.turn.id, ...end } }];
}

function reclaim(run: Run, holder: string, mark: string): RunEvent[] {
  if (run.phase !== 'lost' || !outlivesHolder(run)) return [];
  const last = run.turn?.recovered;
  const recovered = { mark, times: (last?.times ?? 0) + 1, stalls: last?.mark === mark ? last.stalls + 1 : 1 };
  if (recovered.stalls > MAX_STALLS || recovered.times > MAX_RECOVERIES) {
    return finish(run, { outcome: 'unknown', error: CRASH_LOOP });
  }
  return [{ type: 'run.reclaimed', data: { holder, epoch: run.epoch + 1, recovered } }];
}

function decideOutside(command: OutsideCommand, run: Run): RunEvent[] {
  const turn = run.turn?.end ? undefined : run.turn;
  switch (command.type) {
    case 'claim': {
      const { runner, holder, terms } = command;
      if (run.phase !== 'requested' || (run.runner ?? runner) !== runner) return [];
      return [{ type: 'run.claimed', data: { runner, holder, epoch: run.epoch + 1, ...terms } }];
    }
    case 'reclaim':
      return reclaim(run, command.holder, command.mark);
    case 'offer':
      if (!turn || turn.offers.some((offer) => offer.turn === command.turn)) return [];
      return [{ type: 'run.message_offered', data: { turn: command.turn, text: command.text } }];
    case 'assign': {
      if (!takesWork(run) || turn || run.turn?.id === command.turn) return [];
      const { text, time_left_ms } = command;
      return [{ type: 'run.turn_assigned', data: { turn: command.turn, text, time_left_ms } }];
    }
    case 'cancel':
      if (!turn || turn.cancelled) return [];
      if (!turn.prompted) return finish(run, { outcome: 'cancelled' });
      return [...dropQuestions(run), { type: 'run.cancel_requested', data: { turn: turn.id } }];
    case 'answer': {
      const { approval, decision } = command;
      const open = turn?.questions.some((question) => question.approval === approval && !question.decision);
      return open ? [{ type: 'run.answered', data: { approval, decision } }] : [];
    }
    case 'resume': {
      const { time_left_ms, waits = [] } = command;
      const due = turn && (waits.length > 0 || turn.questions.some(({ decision, released }) => decision && !released));
      return due ? [{ type: 'run.resumed', data: { time_left_ms, waits } }] : [];
    }
    case 'stop': {
      if (!takesWork(run)) return [];
      const asked: RunEvent = { type: 'run.stop_requested', data: { reason: command.reason } };
      // A run that nobody claimed has no sandbox to wait for.
      return run.phase === 'requested' ? [asked, { type: 'run.ended', data: {} }] : [...dropQuestions(run), asked];
    }
    case 'expire':
      if (run.holder === undefined) return [];
      return [
        ...(turnInFlight(run) && !outlivesHolder(run) ? finish(run, { outcome: 'unknown', error: LOST }) : []),
        { type: 'run.lost', data: { epoch: run.epoch + 1 } },
      ];
    case 'settle':
      if (run.phase !== 'lost') return [];
      return [
        ...(turnInFlight(run) ? finish(run, { outcome: 'unknown', error: LOST }) : []),
        { type: 'run.ended', data: { abandoned: command.abandoned } },
      ];
  }
}

function decideForHolder(command: HolderCommand, run: Run): RunEvent[] {
  const turn = turnInFlight(run);
  const goesOn = turn !== undefined && !turn.cancelled && run.stop === undefined;
  const question = turn?.questions.find(({ approval }) => 'approval' in command && approval === command.approval);
  switch (command.type) {
    case 'progress':
      return [{ type: 'run.progressed', data: { text: command.text } }];
    case 'ready':
      return [{ type: 'run.ready', data: {} }];
    case 'prompt':
      if (run.turn?.id !== command.turn || run.turn.prompted || run.turn.end || !takesWork(run)) return [];
      return [{ type: 'run.prompted', data: { turn: command.turn, conversation: command.conversation } }];
    case 'ask':
      return goesOn ? [{ type: 'run.asked', data: command.question }] : [];
    case 'wait':
      return goesOn ? [{ type: 'run.waited', data: { wait: command.wait, sessions: command.sessions } }] : [];
    case 'take':
      return goesOn ? [{ type: 'run.message_taken', data: { turn: command.turn } }] : [];
    case 'deliver': {
      const { approval, digest } = command;
      return goesOn && question?.released ? [{ type: 'approval.delivered', data: { approval, digest } }] : [];
    }
    case 'drop':
      return question ? [{ type: 'run.question_dropped', data: { approval: command.approval } }] : [];
    case 'finish': {
      if (!turn) return [];
      // A run at its bounds can serve no other turn, so the next message gets a new one.
      const spent = command.end.error?.code === 'bound_reached' && takesWork(run);
      return [...finish(run, command.end), ...(spent ? decideOutside({ type: 'stop', reason: 'bound' }, run) : [])];
    }
    case 'end': {
      const { error, orderly } = command;
      if (!error && outlivesHolder(run)) return [{ type: 'run.lost', data: { epoch: run.epoch + 1, orderly } }];
      // A turn that never began is left for another run, unless this one could not start.
      const end: TurnEnd = error ? { outcome: 'failed', error } : { outcome: 'unknown', error: LOST };
      const cut = turn && run.stop ? finish(run, { outcome: 'stopped' }) : turn || error ? finish(run, end) : [];
      return [...cut, { type: 'run.ended', data: { error } }];
    }
  }
}

export function decideRun(command: RunCommand, run: Run | undefined): RunEvent[] {
  if (command.type === 'request') {
    const { type: _type, ...request } = command;
    return run ? [] : [{ type: 'run.requested', data: request }];
  }
  if ('epoch' in command) {
    fence(run, command.epoch);
    return decideForHolder(command, run);
  }
  return run ? decideOutside(command, run) : [];
}
