import type { SessionSpec, StoryEvents } from '@harness/contracts';
import type { EventsOf } from '@harness/event-store';
import type { SessionDoc } from '@harness/read-models';

export interface Message {
  turn: string;
  text: string;
}

export interface Session extends Pick<SessionDoc, 'spec' | 'run' | 'last' | 'stop' | 'worked_ms'> {
  id: string;
  created_ms: number;
  queued: Message[];
  /** After an interruption the queued messages wait, because going on takes a new instruction. */
  held: boolean;
  /** `runs` counts those requested for it, to end a turn whose runs keep getting lost before it begins. */
  turn?: Message & { runs: number; cancelled: boolean; joined: string[] };
  /** Since when it has had a slot. Only that time counts as working time. */
  slot_ms?: number;
  added_ms: number;
  /** Its sub-agents, oldest first. */
  children: string[];
}

export type SessionEvent = EventsOf<
  Pick<StoryEvents, 'turn.started' | 'turn.ended'> & {
    'session.created': SessionSpec & { session: string };
    'message.queued': StoryEvents['message.queued'] & { first: boolean };
    'message.dropped': { turn: string };
    'turn.cancel_requested': { turn: string };
    'session.run_requested': { run: string };
    'session.delegated': { child: string; lane: string };
    'session.slot_taken': object;
    'session.slot_freed': object;
    /** Its runner was away for an unknown part of the time until then, so none of that time counts. */
    'session.time_forgiven': { until_ms: number };
    'session.time_added': { ms: number };
    'session.stop_requested': object;
    'session.stopped': object;
  }
>;

export function evolveSession(session: Session | undefined, event: SessionEvent, time_ms: number): Session | undefined {
  if (event.type === 'session.created') {
    const { session: id, ...spec } = event.data;
    return { id, spec, created_ms: time_ms, queued: [], held: false, worked_ms: 0, added_ms: 0, children: [] };
  }
  if (session === undefined) return undefined;
  const { queued, turn } = session;
  switch (event.type) {
    case 'message.queued': {
      const { first, ...message } = event.data;
      const stop = session.stop === 'stopping' ? session.stop : undefined;
      return { ...session, queued: first ? [message, ...queued] : [...queued, message], held: false, stop };
    }
    case 'message.dropped':
      return { ...session, queued: queued.filter((message) => message.turn !== event.data.turn) };
    case 'turn.started': {
      const { turn: id, joins } = event.data;
      if (turn && joins) {
        const others = queued.filter((message) => message.turn !== id);
        return { ...session, queued: others, turn: { ...turn, joined: [...turn.joined, id] } };
      }
      const [next, ...rest] = queued;
      return {
        ...session,
        queued: rest,
        turn: next && { ...next, runs: 0, cancelled: false, joined: [] },
        stop: undefined,
      };
    }
    case 'turn.cancel_requested':
      return { ...session, turn: turn && { ...turn, cancelled: true } };
    case 'turn.ended':
      if (turn?.joined.includes(event.data.turn)) {
        return { ...session, turn: { ...turn, joined: turn.joined.filter((id) => id !== event.data.turn) } };
      }
      return { ...session, turn: undefined, last: event.data, held: event.data.outcome === 'unknown' };
    case 'session.run_requested':
      return { ...session, run: event.data.run, turn: turn && { ...turn, runs: turn.runs + 1 } };
    case 'session.delegated':
      return { ...session, children: [...session.children, event.data.child] };
    case 'session.slot_taken':
      return { ...session, slot_ms: time_ms };
    case 'session.slot_freed':
      return { ...session, slot_ms: undefined, worked_ms: workedMs(session, time_ms) };
    case 'session.time_forgiven':
      return { ...session, slot_ms: event.data.until_ms };
    case 'session.time_added':
      return { ...session, added_ms: session.added_ms + event.data.ms };
    case 'session.stop_requested':
      return { ...session, stop: 'stopping' };
    case 'session.stopped':
      return { ...session, stop: 'stopped' };
  }
}

function workedMs({ worked_ms, slot_ms }: Session, now_ms: number): number {
  return worked_ms + Math.max(0, now_ms - (slot_ms ?? now_ms));
}

export function timeLeftMs(session: Session, now_ms: number): number {
  return session.spec.budget.max_wall_seconds * 1000 + session.added_ms - workedMs(session, now_ms);
}
