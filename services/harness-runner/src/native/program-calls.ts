import { setTimeout as sleep } from 'node:timers/promises';
import { callsOf, type Call, type CallAnswer, type CallOutcome, type HostCall } from '@harness/code-mode';
import type { JournalEntry, Json, ProgramHost } from '@harness/code-mode';
import { failureOf, type ErrorCode, type ToolCallItem } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import type { JournalEvent } from '../runs/journal.aggregate.js';
import type { Turn } from '../runs/turn.js';
import { textOf, type HostTool, type PlannedCall } from '../tools/host-tool.js';
import { callItem } from '../tools/run-tool.js';
import { clip } from './clip.js';
import { passFaultPoint } from './fault-points.js';
import type { CallNote, Memory, ProgramLog } from './memory.js';

const SHOWN_OUTPUT_CHARS = 4000;
const DUE_TIMER_MS = 5;
const MAX_TIMER_MS = 2 ** 31 - 1;

const PROGRAM_CODES: Partial<Record<ErrorCode, string>> = {
  internal: 'failed',
  outcome_unknown: 'unknown',
  sandbox_failed: 'unknown',
};

export interface ProgramPlace {
  id: string;
  number: number;
  turn: Turn;
  memory: Memory;
  settings: Settings;
  /** By the paths that programs call. */
  tools: Map<string, HostTool>;
}

/** What a call does next, in whichever run of its program is then under way. */
type Next = (call: HostCall) => Promise<CallAnswer> | CallAnswer;

function failed(error: unknown): CallOutcome {
  const { code, message } = failureOf(error);
  return { status: 'failed', error: { code: PROGRAM_CODES[code] ?? code, message } };
}

/** The host of one program through all of its runs. Each call takes the path: validate, policy, journal, execute. */
export class ProgramCalls implements ProgramHost {
  private readonly ended = new AbortController();
  /** By index: the calls that wait with no worker. One that has its `next` is ready to go on. */
  private readonly parked = new Map<number, { ready: Promise<unknown>; next?: Next }>();
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly items = new Map<number, ToolCallItem>();
  private readonly undo = new Map<number, unknown>();
  private readonly calls: Map<number, Call>;

  constructor(
    private readonly place: ProgramPlace,
    readonly log: ProgramLog,
  ) {
    this.calls = callsOf(log.journal);
  }

  call(call: HostCall): Promise<CallAnswer> {
    const parked = this.parked.get(call.index);
    // The pause lets a timer of the program that is due end first, or it would never get its turn.
    if (parked && !parked.next) return sleep(DUE_TIMER_MS, { status: 'suspend' } as const);
    this.parked.delete(call.index);
    return this.track(Promise.resolve(parked?.next ? parked.next(call) : this.admit(call)).catch(failed));
  }

  async record(journal: JournalEntry[]): Promise<void> {
    const { id, number, memory, turn, settings } = this.place;
    const notes: Record<number, CallNote> = {};
    const items: JournalEvent[] = [];
    for (const entry of journal) {
      const { index } = entry;
      if (entry.type === 'called') this.calls.set(index, entry);
      if (entry.type === 'started') notes[index] = { item: this.outlineOf(index) };
      if (entry.type !== 'settled') continue;
      if (this.undo.has(index)) notes[index] = { ...notes[index], undo: this.undo.get(index) };
      items.push(...this.completion(index, entry.outcome));
      this.undo.delete(index);
    }
    await memory.append(number, { journal, notes }, items);
    this.log.journal.push(...journal);
    for (const { type, index } of journal) if (type !== 'called') passFaultPoint(settings, type, id, index);
    // After a restart, a call may settle without the question that it once asked.
    const settled = journal.flatMap(({ type, index }) => (type === 'settled' ? `${id}:${index}` : []));
    await turn.questions.withdraw((call) => settled.includes(call));
  }

  /** Resolves when a suspended program has a reason to run again. */
  async whenReady(signal: AbortSignal): Promise<void> {
    const timers = [...callsOf(this.log.journal).values()].flatMap(({ path, input, outcome }) =>
      path === 'codemode.sleep' && !outcome ? (input as { until_ms: number }).until_ms - Date.now() : [],
    );
    const woken = new AbortController();
    const wake = (): void => woken.abort();
    for (const { ready } of this.parked.values()) void ready.then(wake);
    signal.addEventListener('abort', wake, { signal: woken.signal });
    const wait_ms = signal.aborted ? 0 : Math.max(0, Math.min(MAX_TIMER_MS, ...timers));
    await sleep(wait_ms, undefined, { signal: woken.signal }).catch(() => {});
    wake();
  }

  /** Voids the program's approvals and waits for its calls to stop. Gives the end of each item that is still open. */
  async close(): Promise<JournalEvent[]> {
    const { id, turn } = this.place;
    this.ended.abort();
    await Promise.all(this.underWay);
    await turn.questions.withdraw((call) => call === id || call.startsWith(`${id}:`));
    return [...callsOf(this.log.journal).values()].flatMap(({ index, started, outcome }) => {
      const error = started
        ? { code: 'unknown', message: 'The program ended during this call.' }
        : { code: 'failed', message: 'The program ended first.' };
      return outcome ? [] : this.completion(index, { status: 'failed', error });
    });
  }

  private async admit(call: HostCall): Promise<CallAnswer> {
    const { turn, tools, id } = this.place;
    const tool = tools.get(call.path)!;
    const planned = await tool.plan(call.input, turn.context.draft);
    call.signal.throwIfAborted();
    const item = callItem(`${id}:${call.index}`, tool, call.input, turn.context.draft.cwd, planned);
    this.items.set(call.index, item);
    turn.recordStart(item);

    let onWait = (): void => {};
    const waits = new Promise<undefined>((resolve) => (onWait = () => resolve(undefined)));
    const facts = { ...planned.facts, host_tool: true };
    const decided = turn
      .decide({ item: item.id, operation: item.operation }, facts, this.ended.signal, { onWait })
      .then(
        (verdict): Next =>
          verdict.allowed
            ? (again) => this.execute(tool, planned, again)
            : () => ({ status: 'failed', error: { code: 'refused', message: verdict.reason } }),
        (error: unknown): Next =>
          () =>
            failed(error),
      );
    const next = await Promise.race([decided, waits]);
    return next ? next(call) : this.park(call.index, decided);
  }

  private async execute(tool: HostTool, planned: PlannedCall, call: HostCall): Promise<CallAnswer> {
    const { turn, settings, id } = this.place;
    const { index, idempotency_key } = call;
    passFaultPoint(settings, 'allowed', id, index);
    await call.begin();
    const context = turn.callContext(idempotency_key, tool.waits ? this.ended.signal : call.signal);
    const outcome = planned
      .execute({ ...context, keep: (undo) => void this.undo.set(index, undo) })
      .then((value): CallOutcome => ({ status: 'ok', value: value as Json }), failed)
      .finally(() => passFaultPoint(settings, 'executed', id, index));
    return tool.waits
      ? this.park(
          index,
          outcome.then((known) => () => known),
        )
      : outcome;
  }

  private park(index: number, next: Promise<Next>): CallAnswer {
    const parked: { ready: Promise<unknown>; next?: Next } = {
      ready: this.track(next.then((known) => (parked.next = known))),
    };
    this.parked.set(index, parked);
    return { status: 'suspend' };
  }

  private track<Value>(work: Promise<Value>): Promise<Value> {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }

  private outlineOf(index: number): ToolCallItem | undefined {
    const item = this.items.get(index);
    return item && { ...item, operation: { ...item.operation, input: null, diffs: undefined } };
  }

  /** The engine's own functions have no item. */
  private completion(index: number, outcome: CallOutcome): JournalEvent[] {
    const { turn, tools, id } = this.place;
    const { path, input } = this.calls.get(index)!;
    const tool = tools.get(path);
    if (!tool) return [];
    const known =
      this.items.get(index) ??
      this.log.notes[index]?.item ??
      callItem(`${id}:${index}`, tool, input, turn.context.draft.cwd, {});
    this.items.delete(index);
    const item = { ...known, operation: { ...known.operation, input } };
    if (outcome.status === 'ok') {
      const output = clip(textOf(tool, outcome.value, input), SHOWN_OUTPUT_CHARS);
      return turn.completionOf({ ...item, status: 'completed', output });
    }
    const { code, message } = outcome.error;
    return turn.completionOf({ ...item, status: code === 'unknown' ? 'unknown' : 'failed', output: message });
  }
}
