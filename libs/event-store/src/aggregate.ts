import type { Reaction } from '@harness/contracts';
import type { Row } from './commit.js';

export interface DomainEvent {
  type: string;
  data: object;
}

/** Turns a map from event types to their data into the union of those events. */
export type EventsOf<Data> = { [Type in keyof Data]: { type: Type; data: Data[Type] } }[keyof Data];

/** The rules of one kind of stream. Every function is pure, and none changes the state that it is given. */
export interface Aggregate<State, Command, Event extends DomainEvent> {
  /** Its streams are called `NAME-ID`. */
  name: string;
  initial: State;
  /** Refuses by throwing a `HarnessError`. */
  decide(command: Command, state: State, now_ms: number): Event[];
  evolve(state: State, event: Event, time_ms: number): State;
  /** What must follow from an event, given the state just after it. */
  react?(state: State, event: Event): Reaction[];
  /** Its rows in the read models, which are stored with the events. */
  project?(state: State, id: string): Row[];
  /** The timeline that its events join. Default: one of its own. */
  place?(state: State): { root: string; lane: string } | undefined;
  /** Several services write it, so a cached state is likely to be out of date. */
  shared?: boolean;
  /** Its streams grow without bound, so their state is snapshotted. It must survive JSON. */
  long?: boolean;
}

export type Reader<State> = Pick<Aggregate<State, never, DomainEvent>, 'name' | 'initial' | 'shared' | 'long'> & {
  evolve(state: State, event: never, time_ms: number): State;
};

export interface Versioned<State = unknown> {
  state: State;
  version: number;
}
