import { builtins, failed, SLEEP, type Builtin } from './builtins.js';
import type { CatalogueEntry, Json } from './catalogue.js';
import { inputOf, inputProblem } from './input.js';
import type { JournalWriter } from './journal-writer.js';
import { callsOf, divergence, interruptedOutcome, type Call, type CallOutcome, type JournaledCall } from './journal.js';
import type { CallAnswer, Limits, ProgramRequest } from './program.js';
import { missingPath } from './search.js';

export interface Arrival {
  call: Call;
  outcome: CallOutcome;
}

/** The calls of one run, from when the program makes them until their outcomes arrive. */
export class Calls {
  readonly arrivals: Arrival[] = [];
  /** By index: the calls that have no outcome yet. */
  readonly open = new Map<number, Call>();
  readonly running = { host: 0, timers: 0, suspended: 0 };
  made = 0;
  private readonly queue: { call: Call; args: Json[] }[] = [];
  private readonly recorded: Map<number, JournaledCall>;
  private readonly entries: Map<string, CatalogueEntry | Builtin>;

  constructor(
    private readonly request: ProgramRequest,
    private readonly run: { limits: Limits; writer: JournalWriter; signal: AbortSignal; wake(): void },
  ) {
    this.recorded = callsOf(request.journal ?? []);
    this.entries = new Map([...request.catalogue, ...builtins].map((entry) => [entry.path, entry]));
    for (const { started: _started, outcome, ...call } of this.recorded.values()) {
      if (!outcome) this.open.set(call.index, call);
    }
  }

  /** Takes note of the program's next call, and says how it differs from the journal if it does. */
  add(path: string, args: Json[]): string | undefined {
    const entry = this.entries.get(path);
    const input = entry ? inputOf(entry, args) : args;
    const call: Call = { index: this.made++, path, input, effect: entry?.effect ?? 'read_only' };
    const recorded = this.recorded.get(call.index);
    const difference = recorded && divergence(recorded, call);
    if (difference || recorded?.outcome) return difference;
    this.open.set(call.index, call);
    this.queue.push({ call, args });
    return undefined;
  }

  /** A call that the journal has and the program has not made. */
  missed(): Call | undefined {
    return [...this.recorded.values()].find(({ index }) => index >= this.made);
  }

  dispatch(): void {
    while (this.queue.length > 0 && this.running.host < this.run.limits.parallel_calls) {
      const { call, args } = this.queue.shift()!;
      if (!this.recorded.has(call.index)) this.run.writer.add({ type: 'called', ...call });
      const kind = call.path === SLEEP ? 'timers' : 'host';
      this.running[kind]++;
      void this.answer(call, args)
        .catch((error: unknown) => thrownOutcome(error))
        .then((answer) => {
          this.running[kind]--;
          if (answer.status === 'suspend') this.running.suspended++;
          else this.arrivals.push({ call, outcome: answer });
          this.run.wake();
        });
    }
  }

  private async answer(call: Call, args: Json[]): Promise<CallAnswer> {
    const { writer, signal } = this.run;
    const recorded = this.recorded.get(call.index);
    // A tool may have changed its effect since, and the stricter one holds.
    const interrupted =
      recorded && interruptedOutcome(call.effect === 'once' ? { ...recorded, effect: 'once' } : recorded);
    if (interrupted) return interrupted;
    const entry = this.entries.get(call.path);
    if (!entry) return failed('not_found', missingPath(this.request.catalogue, call.path));
    const problem = inputProblem(entry, args, call.input);
    if (problem) return failed('invalid_input', `Bad arguments for ${call.path}. ${problem}`);
    await writer.stored;
    signal.throwIfAborted();
    if ('answer' in entry) return entry.answer(call.input as never, this.request, signal);
    const begin = async (): Promise<void> => {
      signal.throwIfAborted();
      if (call.effect === 'read_only') return;
      writer.add({ type: 'started', index: call.index });
      await writer.flush();
      signal.throwIfAborted();
    };
    return this.request.host.call({ ...call, idempotency_key: `${this.request.id}:${call.index}`, signal, begin });
  }
}

function thrownOutcome(error: unknown): CallOutcome {
  const { code, message } = Object(error) as { code?: unknown; message?: unknown };
  return failed(typeof code === 'string' ? code : 'failed', typeof message === 'string' ? message : String(error));
}
