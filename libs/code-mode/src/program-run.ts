import { failed, SLEEP } from './builtins.js';
import { Calls, type Arrival } from './calls.js';
import { JournalWriter } from './journal-writer.js';
import type { CallOutcome } from './journal.js';
import {
  cpuFailure,
  type Limits,
  type ProgramEnding,
  type ProgramFailure,
  type ProgramOutcome,
  type ProgramRequest,
} from './program.js';
import type { DeliverOrder, StartOrder, Step } from './protocol.js';
import { WorkerCrash, type Thread } from './threads.js';

/** A worker stops its own program on time. This much later it is ended from outside. */
const GRACE_MS = 2_000;
const NOTE_CHARS = 300;

const failure = (code: ProgramFailure['code'], message: string): ProgramEnding => ({
  status: 'failed',
  error: { code, message },
});

/** One run of a program: it replays the journal, and then goes on live. */
export class ProgramRun {
  private readonly logs: string[] = [];
  private readonly stopper = new AbortController();
  private readonly stopped = new Promise<undefined>((resolve) =>
    this.stopper.signal.addEventListener('abort', () => resolve(undefined)),
  );
  private readonly writer: JournalWriter;
  private readonly calls: Calls;
  private ending?: ProgramEnding;
  private wake = (): void => {};
  private readonly used = { cpu_ms: 0, journal_chars: 0 };
  private now_ms: number;

  constructor(
    private readonly thread: Thread,
    private readonly request: ProgramRequest,
    private readonly limits: Limits,
  ) {
    this.now_ms = request.started_at_ms;
    this.writer = new JournalWriter(request.host, () => this.stop(failure('crashed', 'The journal failed.')));
    this.calls = new Calls(request, {
      limits,
      writer: this.writer,
      signal: this.stopper.signal,
      wake: () => this.wake(),
    });
  }

  async run(signal: AbortSignal): Promise<ProgramOutcome> {
    const cancel = (): void => this.stop(failure('cancelled', 'The program was cancelled.'));
    const late = `The program was still waiting after ${this.limits.wall_ms} ms.`;
    const timer = setTimeout(() => this.stop(failure('timeout', late)), this.limits.wall_ms);
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    try {
      await Promise.race([this.drive(), this.stopped]);
    } catch (error) {
      if (!(error instanceof WorkerCrash)) throw error;
      this.stop(failure('crashed', `The program's engine stopped: ${error.message}`));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      this.stopper.abort();
    }
    // A result that came in time is worth storing, even though the program will not see it.
    for (const arrival of this.calls.arrivals.splice(0)) this.settle(arrival);
    await this.writer.flush();
    const unfinished = [...this.calls.open.values()].filter(({ path }) => path !== SLEEP);
    if (this.ending?.status === 'completed' && unfinished.length > 0) {
      this.note(`The program ended without waiting for ${unfinished.map(({ path }) => path).join(', ')}`);
    }
    return { ...this.ending!, logs: this.logs, unfinished };
  }

  private get live(): boolean {
    return !this.stopper.signal.aborted;
  }

  private stop(ending: ProgramEnding): void {
    this.ending ??= ending;
    this.stopper.abort();
    this.wake();
  }

  private async drive(): Promise<void> {
    await this.thread.ready;
    await this.replay();
    while (this.live) {
      if (this.ending?.status !== 'failed') this.calls.dispatch();
      const { host, timers, suspended } = this.calls.running;
      const arrival = this.calls.arrivals.shift();
      if (arrival) await this.deliver(arrival);
      else if (host > 0 || (timers > 0 && suspended === 0 && !this.ending))
        await new Promise<void>((wake) => (this.wake = wake));
      else if (suspended > 0) this.stop({ status: 'suspended' });
      else this.stop(failure('thrown', 'The program awaits a promise that nothing will ever settle.'));
    }
  }

  /** No call reaches the host until the whole journal has matched. */
  private async replay(): Promise<void> {
    const { code, catalogue, variables = {}, context = null, seed, journal = [] } = this.request;
    const paths = catalogue.map(({ path }) => path);
    await this.advance({
      type: 'start',
      code,
      paths,
      variables,
      context,
      seed,
      at_ms: this.now_ms,
      limits: this.limits,
    });
    for (const entry of journal) {
      if (entry.type !== 'settled') continue;
      if (entry.index >= this.calls.made) break;
      this.now_ms = entry.at_ms;
      this.used.journal_chars += JSON.stringify(entry.outcome).length;
      await this.advance({ ...entry, type: 'deliver' });
    }
    const missed = this.calls.missed();
    if (missed && (this.ending?.status !== 'failed' || this.ending.error.code === 'thrown')) {
      this.diverge(`Call ${missed.index}, to ${missed.path}, is no longer made.`);
    }
  }

  private diverge(difference: string): void {
    if (!this.live) return;
    this.ending = { status: 'diverged', message: `The program no longer matches its journal. ${difference}` };
    this.stop(this.ending);
  }

  private async deliver(arrival: Arrival): Promise<void> {
    const { index, path } = arrival.call;
    const outcome = this.settle(arrival);
    void this.writer.flush();
    if (this.ending?.status === 'completed' && outcome.status === 'failed') {
      this.note(`${path} was not awaited, and failed: ${outcome.error.message}`);
    }
    await this.advance({ type: 'deliver', index, outcome, at_ms: this.now_ms });
    if (this.used.journal_chars > this.limits.journal_chars) {
      const message = `The program's calls returned more than ${this.limits.journal_chars} characters. Ask for less.`;
      this.stop(failure('limit', message));
    }
  }

  private settle({ call, outcome: given }: Arrival): CallOutcome {
    const chars = JSON.stringify(given).length;
    const fits = chars <= this.limits.call_chars;
    const tooLarge = `${call.path} ran, but its result has more than ${this.limits.call_chars} characters. Ask for less.`;
    const outcome = fits ? given : failed('too_large', tooLarge);
    const due_ms = call.path === SLEEP && given.status === 'ok' ? (call.input as { until_ms: number }).until_ms : 0;
    this.used.journal_chars += fits ? chars : 0;
    this.now_ms = Math.max(this.now_ms, Date.now(), Math.ceil(due_ms));
    this.calls.open.delete(call.index);
    this.writer.add({ type: 'settled', index: call.index, outcome, at_ms: this.now_ms });
    return outcome;
  }

  private async advance(order: StartOrder | DeliverOrder): Promise<void> {
    if (this.ending) return;
    const overrun = (): void => this.stop({ status: 'failed', error: cpuFailure(this.limits) });
    const watchdog = setTimeout(overrun, this.limits.cpu_ms - this.used.cpu_ms + GRACE_MS);
    const step = await this.thread.ask(order).finally(() => clearTimeout(watchdog));
    if (this.live) this.accept(step);
  }

  private accept({ calls, logs, cpu_ms, ending }: Step): void {
    this.used.cpu_ms = cpu_ms;
    this.logs.push(...logs);
    for (const { path, args } of calls) {
      const difference = this.calls.add(path, args);
      if (difference) return this.diverge(difference);
    }
    // The calls that are under way get to finish, so that their effects are known, unless the program broke a limit.
    if (ending?.status === 'failed' && !['thrown', 'syntax'].includes(ending.error.code)) this.stop(ending);
    else this.ending = ending;
  }

  private note(text: string): void {
    if (this.logs.join().length < this.limits.log_chars) this.logs.push(`[${text.slice(0, NOTE_CHARS)}]`);
  }
}
