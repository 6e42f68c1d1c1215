import type { Json } from './catalogue.js';
import type { CallOutcome } from './journal.js';
import type { Limits, ProgramEnding, Variables } from './program.js';

export interface StartOrder {
  type: 'start';
  code: string;
  paths: string[];
  variables: Variables;
  context: Json;
  seed: string;
  at_ms: number;
  limits: Limits;
}

export interface DeliverOrder {
  type: 'deliver';
  index: number;
  outcome: CallOutcome;
  at_ms: number;
}

/** A worker gets these as JSON text. `reset` forgets the program and makes the next one's engine ahead. */
export type Order = StartOrder | DeliverOrder | { type: 'reset' };

/** What a program did between one order and the moment that it could go no further. */
export interface Step {
  calls: { path: string; args: Json[] }[];
  logs: string[];
  cpu_ms: number;
  ending?: Extract<ProgramEnding, { status: 'completed' | 'failed' }>;
}

/** A running worker. It says `READY` once, and then answers each `start` and `deliver` with a `Step`. */
export interface WorkerPort {
  post(message: string): void;
  /** Whether the worker keeps its process alive. */
  hold?(held: boolean): void;
  terminate(): void;
}

export type SpawnWorker = (listener: { message(text: string): void; crash(reason: string): void }) => WorkerPort;

export const READY = 'ready';
