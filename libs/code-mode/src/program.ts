import type { Catalogue, Json, SavedItem } from './catalogue.js';
import type { Call, CallOutcome, Journal, JournalEntry } from './journal.js';

export interface Limits {
  /** The program's own computing, without the time that it waits for calls. */
  cpu_ms: number;
  /** How long one run may last, waiting included. */
  wall_ms: number;
  /** At least 16 MiB, which the engine needs to start. */
  memory_bytes: number;
  code_chars: number;
  calls: number;
  /** How many calls the host has at once. The others wait their turn. */
  parallel_calls: number;
  /** One call's input, or its result, as JSON. */
  call_chars: number;
  /** All calls' inputs and results together, which bounds the journal. */
  journal_chars: number;
  /** A longer result is cut, and kept whole in the variable `last_result`. */
  result_chars: number;
  log_chars: number;
  /** All saved variables together. The largest are dropped first, and the logs say so. */
  variable_chars: number;
}

export const defaultLimits: Limits = {
  cpu_ms: 30_000,
  wall_ms: 30 * 60_000,
  memory_bytes: 128 * 2 ** 20,
  code_chars: 200_000,
  calls: 2_000,
  parallel_calls: 16,
  call_chars: 8_000_000,
  journal_chars: 64_000_000,
  result_chars: 24_000,
  log_chars: 12_000,
  variable_chars: 4_000_000,
};

/** Top-level variables by name. Plain data is itself; a Map, Set, Date, bigint or function is a tagged object. */
export type Variables = Record<string, Json>;

export interface HostCall extends Call {
  /** The same in every run of this program. */
  idempotency_key: string;
  /** Aborts when this run of the program ends. */
  signal: AbortSignal;
  /**
   * Await this after any approval and straight before the effect. It journals that the call has started, which is what
   * keeps a `once` call from running twice. It throws if the program has been stopped, and the effect must not follow.
   */
  begin(): Promise<void>;
}

/** After `suspend` the call is put to the host again in the program's next run, under the same index and key. */
export type CallAnswer = CallOutcome | { status: 'suspend' };

export interface ProgramHost {
  /** Never hears of a call that the journal settles. If it throws, the call fails with the error's `code` or `failed`. */
  call(call: HostCall): Promise<CallAnswer>;
  /**
   * Appends to the journal, durably. Batches come one at a time and in order, and no later call starts until the
   * results before it are stored. If it throws, the program stops and `run` throws the same error.
   */
  record?(entries: JournalEntry[]): Promise<void>;
  /** The code of a saved snippet, for `codemode.run`. It is journaled, so a replay does not ask again. */
  snippet?(name: string): Promise<string | undefined>;
}

/** To go on with a program, give the same request again with the longer journal. */
export interface ProgramRequest {
  /** Unique to the program. Idempotency keys are made from it. */
  id: string;
  /** TypeScript, with top-level `await` and `return`. */
  code: string;
  catalogue: Catalogue;
  saved?: readonly SavedItem[];
  /** As they were before the program's first run. */
  variables?: Variables;
  /** The global `context`. */
  context?: Json;
  journal?: Journal;
  /** Seeds `Math.random`. */
  seed: string;
  /** What `Date.now()` gives until the first result arrives. */
  started_at_ms: number;
  limits?: Partial<Limits>;
  signal?: AbortSignal;
  host: ProgramHost;
}

export interface ProgramFailure {
  code: 'syntax' | 'thrown' | 'timeout' | 'memory' | 'limit' | 'cancelled' | 'crashed';
  /** Names the line and quotes it, where it is known. */
  message: string;
  line?: number;
}

export type ProgramEnding =
  /** `variables` is the whole new set. A `truncated` result is the start of the JSON text. */
  | { status: 'completed'; result: Json; truncated: boolean; variables: Variables }
  /** A program that threw keeps the variables that it had set by then. */
  | { status: 'failed'; error: ProgramFailure; variables?: Variables }
  | { status: 'suspended' }
  | { status: 'diverged'; message: string };

export type ProgramOutcome = ProgramEnding & {
  logs: string[];
  /** Calls with no result. A suspended program waits for them; after any other ending, void their approvals. */
  unfinished: Call[];
};

export function cpuFailure({ cpu_ms }: Limits): ProgramFailure {
  return { code: 'timeout', message: `The program computed for more than ${cpu_ms} ms. Look for an endless loop.` };
}
