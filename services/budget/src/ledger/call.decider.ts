import { row, type Aggregate, type EventsOf } from '@harness/event-store';
import { holdRows } from '@harness/read-models';
import type { Charge } from './account.decider.js';

/** Faster than any model writes. It covers what a provider had made, or kept hidden, when a stream was cut. */
const OUTPUT_TOKENS_A_SECOND = 250;
const OUTPUT_MARGIN_TOKENS = 500;

export interface Input {
  input_tokens: number;
  input_nanos: number;
}

/** Its `Input` is the worst case, until the provider has said what it was. */
export interface Reservation extends Input {
  run: string;
  root: string;
  lane: string;
  model: string;
  /** The accounts that hold its worst case. */
  accounts: string[];
  /** The lease of the process that forwards it. */
  holder: string;
  max_output_tokens: number;
  output_token_nanos: number;
  dropped_tools: string[];
}

/** One try of one model request. */
export type Call = Reservation & { reserved_ms: number; settled: boolean };

export type CallCommand =
  | { type: 'reserve'; reservation: Reservation }
  | { type: 'learn_input'; input: Input }
  | { type: 'settle'; charge: Charge }
  /** The provider's final usage was never seen. */
  | { type: 'estimate'; output_seen: number };

export type CallEvent = EventsOf<{ 'call.reserved': Reservation; 'call.input_known': Input; 'call.settled': Charge }>;

function estimate(call: Call, output_seen: number, now_ms: number): Charge {
  const by_time = Math.ceil(((now_ms - call.reserved_ms) / 1000) * OUTPUT_TOKENS_A_SECOND);
  const output_tokens = Math.min(call.max_output_tokens, Math.max(output_seen, by_time) + OUTPUT_MARGIN_TOKENS);
  const nanos = call.input_nanos + output_tokens * call.output_token_nanos;
  return { nanos, input_tokens: call.input_tokens, output_tokens, estimated: true };
}

function decide(command: CallCommand, call: Call | undefined, now_ms: number): CallEvent[] {
  if (command.type === 'reserve') return call ? [] : [{ type: 'call.reserved', data: command.reservation }];
  if (!call || call.settled) return [];
  if (command.type === 'learn_input') return [{ type: 'call.input_known', data: command.input }];
  const data = command.type === 'settle' ? command.charge : estimate(call, command.output_seen, now_ms);
  return [{ type: 'call.settled', data }];
}

function evolve(call: Call | undefined, { type, data }: CallEvent, time_ms: number): Call | undefined {
  if (type === 'call.reserved') return { ...data, reserved_ms: time_ms, settled: false };
  return call && (type === 'call.settled' ? { ...call, settled: true } : { ...call, ...data });
}

export const calls: Aggregate<Call | undefined, CallCommand, CallEvent> = {
  name: 'call',
  initial: undefined,
  decide,
  evolve,
  project: (call, id) => [row(holdRows, id, call && !call.settled ? { holder: call.holder } : undefined)],
  place: (call) => call,
};
