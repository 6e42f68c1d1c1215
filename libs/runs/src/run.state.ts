import type {
  BudgetOperation,
  Decision,
  Failure,
  SessionSpec,
  StoryEvents,
  ToolOperation,
  TurnOutcome,
} from '@harness/contracts';
import type { EventsOf } from '@harness/event-store';
import type { RunDoc, RunPhase } from '@harness/read-models';

export type StopReason = NonNullable<RunDoc['stop']>;

export interface TurnEnd {
  outcome: TurnOutcome;
  answer?: string;
  error?: Failure;
}

/** Something that only a person can decide. */
export interface Question {
  approval: string;
  reason: string;
  operation: ToolOperation | BudgetOperation;
  /** Names a call that is made again when its turn is replayed, and must then find this question or its answer. */
  call?: string;
}

/** A message that arrived during a turn. Once it is `taken`, its own turn ends as that one does. */
export interface Offer {
  turn: string;
  text: string;
  taken?: boolean;
}

export interface RunTurn {
  id: string;
  text: string;
  /** The working time that the session had left when it last got a slot. */
  time_left_ms: number;
  /** Set before the prompt is sent, so a turn that is not prompted has certainly not begun. */
  prompted: boolean;
  cancelled: boolean;
  /** Those not yet delivered. A decided one is `released` once the session has a slot again. */
  questions: (Question & { decision?: Decision; released?: boolean })[];
  /** The sub-agents that each open wait is for. A wait is released once they are at rest and the session has a slot. */
  waits: Record<string, string[]>;
  released_waits: string[];
  /** The delivered decisions on calls that can be replayed. `digest` is that of the operation. */
  delivered: { approval: string; call: string; digest: string; decision: Decision }[];
  offers: Offer[];
  /** How often it went on after its holder was lost. `stalls` counts the latest of those that found the same `mark`. */
  recovered?: Recovered;
  end?: TurnEnd;
}

export interface Recovered {
  times: number;
  stalls: number;
  mark: string;
}

export interface RunRequest {
  run: string;
  session: string;
  spec: SessionSpec;
  /** The runner that holds the session's draft. Without one, any may claim the run. */
  runner?: string;
  /** The agent's own id for the conversation so far. */
  conversation?: string;
}

/** What the proxy lets one run use in all. */
export interface RunBounds {
  max_requests: number;
  max_output_tokens: number;
}

/** What the proxy holds a run to. Its runner takes them from the runtime and the profile. */
export interface RunTerms {
  /** The names of the tools that the model may be offered. One in a namespace is `NAMESPACE__NAME`. */
  tools: string[];
  bounds: RunBounds;
  /** With `replay`, a turn outlives its runner's process. Default: its outcome is then unknown. */
  recovery?: 'replay';
  /** Its agent can take a message during a turn. */
  takes_offers?: boolean;
}

/** Those of a run that may not call the model. */
export const NO_TERMS: RunTerms = { tools: [], bounds: { max_requests: 0, max_output_tokens: 0 } };

export interface Run extends RunRequest, RunTerms, Omit<RunDoc, 'turn'> {
  phase: RunPhase;
  requested_ms: number;
  holder?: string;
  /** When it was last seen to be lost: as its holder went, and again as that was settled. */
  lost_ms?: number;
  turn?: RunTurn;
}

export type RunEvent = EventsOf<{
  'run.requested': RunRequest;
  'run.claimed': RunTerms & { runner: string; holder: string; epoch: number };
  'run.reclaimed': { holder: string; epoch: number; recovered: Recovered };
  'run.progressed': StoryEvents['run.progressed'];
  'run.ready': object;
  'run.turn_assigned': { turn: string; text: string; time_left_ms: number };
  'run.prompted': { turn: string; conversation: string };
  'run.message_offered': Offer;
  'run.message_taken': { turn: string };
  'run.cancel_requested': { turn: string };
  'run.asked': Question;
  'run.answered': { approval: string; decision: Decision };
  'run.waited': { wait: string; sessions: string[] };
  'run.resumed': { time_left_ms: number; waits: string[] };
  'approval.delivered': { approval: string; digest?: string };
  'run.question_dropped': { approval: string };
  'run.turn_finished': TurnEnd & { turn: string };
  'run.stop_requested': { reason: StopReason };
  /** `orderly`: its runner was shut down, and did not crash. */
  'run.lost': { epoch: number; orderly?: boolean };
  'run.ended': { error?: Failure; abandoned?: boolean };
}>;

function evolveTurn(turn: RunTurn, event: RunEvent): RunTurn {
  const { questions } = turn;
  switch (event.type) {
    case 'run.prompted':
      return { ...turn, prompted: true };
    case 'run.cancel_requested':
      return { ...turn, cancelled: true };
    case 'run.asked':
      return { ...turn, questions: [...questions, event.data] };
    case 'run.answered': {
      const { approval, decision } = event.data;
      return { ...turn, questions: questions.map((q) => (q.approval === approval ? { ...q, decision } : q)) };
    }
    case 'run.waited':
      return { ...turn, waits: { ...turn.waits, [event.data.wait]: event.data.sessions } };
    case 'run.resumed': {
      const { time_left_ms, waits: over } = event.data;
      return {
        ...turn,
        time_left_ms,
        questions: questions.map((q) => ({ ...q, released: !!q.decision })),
        waits: Object.fromEntries(Object.entries(turn.waits).filter(([wait]) => !over.includes(wait))),
        released_waits: [...turn.released_waits, ...over],
      };
    }
    case 'run.message_offered':
      return { ...turn, offers: [...turn.offers, event.data] };
    case 'run.message_taken':
      return { ...turn, offers: turn.offers.map((o) => (o.turn === event.data.turn ? { ...o, taken: true } : o)) };
    case 'run.reclaimed':
      return { ...turn, recovered: event.data.recovered };
    case 'run.lost':
      return event.data.orderly ? { ...turn, recovered: undefined } : turn;
    case 'approval.delivered': {
      const { approval, digest } = event.data;
      const { call, decision } = questions.find((q) => q.approval === approval) ?? {};
      const delivered = turn.delivered.concat(call && digest && decision ? { approval, call, digest, decision } : []);
      return { ...turn, delivered, questions: questions.filter((q) => q.approval !== approval) };
    }
    case 'run.question_dropped':
      return { ...turn, questions: questions.filter(({ approval }) => approval !== event.data.approval) };
    case 'run.turn_finished': {
      const { outcome, answer, error } = event.data;
      return { ...turn, end: { outcome, answer, error } };
    }
    default:
      return turn;
  }
}

export function evolveRun(before: Run | undefined, event: RunEvent, time_ms: number): Run | undefined {
  if (event.type === 'run.requested') {
    return { ...event.data, phase: 'requested', requested_ms: time_ms, epoch: 0, ...NO_TERMS };
  }
  if (before === undefined) return undefined;
  const lost_ms = before.phase === 'lost' || event.type === 'run.lost' ? time_ms : before.lost_ms;
  const run = { ...before, lost_ms, turn: before.turn && evolveTurn(before.turn, event) };
  switch (event.type) {
    case 'run.claimed':
      return { ...run, ...event.data, phase: 'claimed' };
    case 'run.reclaimed':
      return { ...run, holder: event.data.holder, epoch: event.data.epoch, phase: 'claimed' };
    case 'run.progressed':
      return { ...run, progress: event.data.text };
    case 'run.ready':
      return { ...run, phase: 'ready' };
    case 'run.turn_assigned': {
      const { turn: id, ...given } = event.data;
      return {
        ...run,
        turn: {
          id,
          ...given,
          prompted: false,
          cancelled: false,
          questions: [],
          delivered: [],
          offers: [],
          waits: {},
          released_waits: [],
        },
      };
    }
    case 'run.prompted':
      return { ...run, conversation: event.data.conversation };
    case 'run.stop_requested':
      return { ...run, stop: event.data.reason };
    case 'run.lost':
      return { ...run, epoch: event.data.epoch, phase: 'lost', holder: undefined };
    case 'run.ended':
      return { ...run, ...event.data, phase: 'ended', holder: undefined };
    default:
      return run;
  }
}

/** Whether the run can still be given a turn. */
export function takesWork(run: Run): boolean {
  return run.phase !== 'lost' && run.phase !== 'ended' && run.stop === undefined;
}

/** The turn that the agent is working on, or waiting in. */
export function turnInFlight(run: Run | undefined): RunTurn | undefined {
  return run?.turn?.prompted && !run.turn.end ? run.turn : undefined;
}

/** Whether its turn goes on under another holder once this one is lost. */
export function outlivesHolder(run: Run): boolean {
  return run.recovery === 'replay' && run.stop === undefined && turnInFlight(run)?.cancelled === false;
}
