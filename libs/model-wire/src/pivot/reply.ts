import type { EventSourceMessage } from 'eventsource-parser';
import type { Usage } from '../usage.js';
import type { Seal } from './seal.js';

/** `other` is a reason that no format shares, after which the reply cannot be trusted to be whole. */
export type Stop = 'end' | 'length' | 'context' | 'refusal' | 'other';

export interface Metered {
  usage: Usage;
  /** The part of the output that was reasoning. */
  reasoning_tokens: number;
}

/** A stream in no format. A part lasts until one of another kind begins; a seal ends a thought, even an empty one. */
export type ReplyEvent =
  | { type: 'text' | 'thought' | 'arguments'; text: string }
  | { type: 'seal'; seal: Seal }
  | { type: 'call'; id: string | undefined; name: string }
  | ({ type: 'usage'; final: boolean } & Metered)
  | { type: 'stop'; stop: Stop }
  | { type: 'error'; message: string };

export type Emit = (event: ReplyEvent) => void;

/** Starts to read one stream. What it returns takes each event in turn, and throws at one that is malformed. */
export type Decoder = (emit: Emit) => (event: EventSourceMessage) => void;

/** A call's text is the JSON of its arguments. */
export type ReplyPart =
  | { type: 'text'; text: string }
  | { type: 'thought'; text: string; seal?: Seal }
  | { type: 'call'; text: string; id: string; name: string };

export interface Reply extends Metered {
  /** Without a call that the stop cut short. */
  parts: ReplyPart[];
  stop: Stop;
}

/** Writes one reply in an agent's format. All but `whole` give the next piece of a stream. */
export interface ReplyWriter {
  start(): string;
  open(part: ReplyPart, index: number): string;
  delta(part: ReplyPart, index: number, text: string): string;
  /** Not called for a call that was cut short, which must not become runnable. */
  close(part: ReplyPart, index: number): string;
  finish(reply: Reply): string;
  /** An event with data, since clients do not count a comment as a sign of life. */
  keepAlive(started: boolean): string;
  /** Ends the stream with an error that the agent will retry, or for an overflow will compact. */
  fail(message: string): string;
  /** Its agents give up on an error in mid-stream, and try again only when the connection drops. */
  retries_only_drops?: boolean;
  whole(reply: Reply): object;
}

export const hasCalls = ({ parts }: Reply): boolean => parts.some(({ type }) => type === 'call');

export const sealsOf = (parts: ReplyPart[]): Seal[] =>
  parts.flatMap((part) => (part.type === 'thought' && part.seal ? [part.seal] : []));
