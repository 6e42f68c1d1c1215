import type { Effect, Json } from './catalogue.js';

/** A program catches this as an `Error` with a `code`, such as `refused`, `unknown`, `invalid_input` or `failed`. */
export interface CallFailure {
  code: string;
  message: string;
}

export type CallOutcome = { status: 'ok'; value?: Json } | { status: 'failed'; error: CallFailure };

/** A program's calls are numbered from 0 in the order in which it makes them. */
export interface Call {
  index: number;
  path: string;
  input: Json;
  effect: Effect;
}

/** The order of the `settled` entries is the order in which the program saw its results, and `at_ms` is its clock. */
export type JournalEntry =
  | ({ type: 'called' } & Call)
  | { type: 'started'; index: number }
  | { type: 'settled'; index: number; outcome: CallOutcome; at_ms: number };

export type Journal = readonly JournalEntry[];

/** All that a journal says of one call. */
export interface JournaledCall extends Call {
  started: boolean;
  outcome?: CallOutcome;
}

export function callsOf(journal: Journal): Map<number, JournaledCall> {
  const calls = new Map<number, JournaledCall>();
  for (const entry of journal) {
    const known = calls.get(entry.index);
    if (entry.type === 'called') {
      const { index, path, input, effect } = entry;
      calls.set(index, { index, path, input, effect, started: false });
    } else if (known && entry.type === 'started') known.started = true;
    else if (known && entry.type === 'settled') known.outcome = entry.outcome;
  }
  return calls;
}

/** The outcome of a call that an earlier run left unfinished, or nothing if the call is safe to run now. */
export function interruptedOutcome(call: JournaledCall): CallOutcome | undefined {
  if (!call.started || call.effect !== 'once') return undefined;
  const message = `${call.path} was interrupted, so it may or may not have taken effect. Check before you call it again.`;
  return { status: 'failed', error: { code: 'unknown', message } };
}

/** Says how a replayed call differs from the journal's, if it does. A store may have reordered the input's keys. */
export function divergence(recorded: Call, made: Call): string | undefined {
  if (recorded.path !== made.path) return `Call ${made.index} was to ${recorded.path} and is now to ${made.path}.`;
  if (sortedJson(recorded.input) === sortedJson(made.input)) return undefined;
  return `Call ${made.index}, to ${made.path}, now has other arguments.`;
}

function sortedJson(value: Json): string {
  return JSON.stringify(value, (_key, part: Json) =>
    part === null || typeof part !== 'object' || Array.isArray(part)
      ? part
      : Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))),
  );
}
