import type { Agent, AgentHost, ToolResult, Verdict } from '@harness/agents';
import {
  describeShortfall,
  failureOf,
  HarnessError,
  type BudgetOperation,
  type Delta,
  type Failure,
  type Item,
  type ProxyRefusal,
  type ToolCallItem,
  type ToolOperation,
} from '@harness/contracts';
import { newId } from '@harness/platform';
import { digestOf, judge, type Facts, type Rules } from '@harness/policy';
import type { Offer, RunTurn, TurnEnd } from '@harness/runs';
import type { Spender } from '../models/model-relay.js';
import type { DraftView } from '../tools/draft-view.js';
import type { CallContext, HostTool } from '../tools/host-tool.js';
import { runTool } from '../tools/run-tool.js';
import { ChildWaits } from './child-waits.js';
import type { JournalEvent } from './journal.aggregate.js';
import { Questions } from './questions.js';
import type { RunRecord } from './run-record.js';

/** A larger piece of text reaches readers with its item, since the bus has a limit. */
const MAX_DELTA_CHARS = 100_000;
export const TURN_OVER = 'The turn is over.';
const RECHECK_MS = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;

type Call = { item: string; operation: ToolOperation };

export interface TurnContext {
  record: RunRecord;
  rules: Rules;
  agent: Agent;
  draft: DraftView;
  /** By the names that the model sees. */
  host_tools: Map<string, HostTool>;
  deletesUsersFile(paths: string[]): Promise<boolean>;
  broadcast(delta: Delta): void;
}

/** One turn as its runner sees it: what the agent reports, what it may do, and when it must stop. */
export class Turn implements AgentHost, Spender {
  readonly questions: Questions;
  private readonly waits: ChildWaits;
  private readonly over = new AbortController();
  private readonly approvalOf = new Map<string, string>();
  private readonly hostCalls = new Set<Promise<unknown>>();
  /** Why the host ended the turn. */
  private failure?: Failure;
  private lastRefusal?: Failure;
  /** Pending while the user decides on more budget. Model requests and tool calls wait behind it. */
  private paused?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private time_left_ms?: number;
  private offers: Offer[] = [];
  private readonly taken = new Set<string>();

  constructor(
    readonly id: string,
    readonly context: TurnContext,
  ) {
    this.questions = new Questions(context.record, id);
    this.waits = new ChildWaits(context.record);
  }

  /** Throws when the agent is no longer usable. */
  async run(turn: RunTurn): Promise<TurnEnd> {
    try {
      const result = this.context.agent.prompt(turn.text);
      this.follow(turn);
      const shortfall = this.questions.inheritedShortfall;
      if (shortfall) this.askForMore(shortfall).catch(() => {});
      const { outcome, answer, error, failure } = await result;
      if (this.failure) return { outcome: 'failed', error: this.failure };
      if (failure) return { outcome, answer, error: failure };
      if (outcome !== 'failed') return { outcome, answer: answer || undefined };
      return { outcome, error: this.lastRefusal ?? { code: 'agent_failed', message: error ?? 'The agent gave up.' } };
    } finally {
      clearTimeout(this.timer);
      this.over.abort();
      await Promise.all(this.hostCalls);
    }
  }

  follow(turn: RunTurn): void {
    if (turn.cancelled) return this.cancel();
    if (turn.time_left_ms !== this.time_left_ms) this.startClock(turn.time_left_ms);
    this.questions.follow(turn);
    this.waits.follow(turn);
    this.offers = turn.offers;
  }

  /** The messages that have arrived during the turn, each once. */
  takeOffers(): Offer[] {
    const fresh = this.offers.filter(({ turn, taken }) => !taken && !this.taken.has(turn));
    for (const { turn } of fresh) this.taken.add(turn);
    return fresh;
  }

  delta(delta: Omit<Delta, 'turn' | 'lane'>): void {
    if (delta.text.length > MAX_DELTA_CHARS) return;
    this.context.broadcast({ turn: this.id, lane: this.context.record.claimed.spec.lane, ...delta });
  }

  itemStarted(item: ToolCallItem): void {
    if (!this.isEcho(item.operation)) this.recordStart(item);
  }

  itemCompleted(item: Item): void {
    if (item.kind !== 'tool_call' || !this.isEcho(item.operation)) this.recordEnd(item);
  }

  async permit(call: Call, signal: AbortSignal): Promise<Verdict> {
    const { draft } = this.context;
    const { kind, paths } = call.operation;
    if (this.isEcho(call.operation)) return { allowed: true };
    const real_paths = kind === 'delete' ? [] : await draft.realPaths(paths);
    return this.decide(call, { real_paths, leaves_draft: !real_paths.every((path) => draft.contains(path)) }, signal);
  }

  /** The turn does not end before the call is on record. */
  async callTool(tool: HostTool, input: unknown, caller: AbortSignal): Promise<ToolResult> {
    const signal = AbortSignal.any([caller, this.over.signal]);
    if (signal.aborted) return { ok: false, text: TURN_OVER };
    const result = runTool(tool, input, this.callContext(newId(), signal), {
      itemStarted: (item) => this.recordStart(item),
      itemCompleted: (item) => this.recordEnd(item),
      decide: async (call, facts) => {
        const verdict = await this.decide(call, facts, signal);
        return signal.aborted ? { allowed: false, reason: TURN_OVER } : verdict;
      },
    });
    this.context.agent.excuse(result);
    this.hostCalls.add(result);
    return result.finally(() => this.hostCalls.delete(result));
  }

  callContext(idempotency_key: string, signal: AbortSignal): CallContext {
    const { record, draft } = this.context;
    const waitFor: CallContext['waitFor'] = (sessions, until) => this.waits.waitFor(sessions, until);
    return { idempotency_key, signal, run: record.claimed, turn: this.id, draft, waitFor };
  }

  spend(send: () => Promise<void>): Promise<void> {
    const done = Promise.resolve(this.paused).then(() => {
      this.lastRefusal = undefined;
      return send();
    });
    this.context.agent.excuse(done);
    return done;
  }

  /** Requests that fall short together share one question. */
  askForMore(shortfall: BudgetOperation): Promise<void> {
    this.paused ??= this.decideOnMore(shortfall).then(() => void (this.paused = undefined));
    return this.paused;
  }

  refused({ failure, final }: ProxyRefusal): void {
    this.lastRefusal = failure;
    if (final) this.fail(failure);
  }

  /** An agent reports its calls to the MCP server too. They are judged and recorded once, when they arrive there. */
  private isEcho({ tool }: ToolOperation): boolean {
    return this.context.host_tools.has(tool);
  }

  recordStart(item: ToolCallItem): void {
    this.write({ type: 'item.started', data: { turn: this.id, item } });
  }

  completionOf(item: Item): JournalEvent[] {
    const completed = { type: 'item.completed', data: { turn: this.id, item } } as const;
    const approval = this.approvalOf.get(item.id);
    if (!approval || item.kind !== 'tool_call') return [completed];
    return [completed, { type: 'approval.returned', data: { approval, status: item.status } }];
  }

  private recordEnd(item: Item): void {
    for (const event of this.completionOf(item)) this.write(event);
  }

  /** `replayed` is for a call whose item has the same id after a restart. `onWait` hears that a person is needed. */
  async decide(
    { item, operation }: Call,
    facts: Partial<Facts>,
    signal: AbortSignal,
    replayed?: { onWait?(): void },
  ): Promise<Verdict> {
    const { rules, record } = this.context;
    if (this.paused) replayed?.onWait?.();
    await this.paused;
    // A patch that deletes one file may edit others.
    const gone = operation.paths.filter(
      (path) => !operation.diffs?.some((diff) => diff.path === path && diff.new_text),
    );
    const deletes_users_file = operation.kind === 'delete' && (await this.context.deletesUsersFile(gone));
    const verdict = judge(rules, operation, { ...facts, deletes_users_file });
    await record.journal({
      type: 'item.judged',
      data: { turn: this.id, item, digest: digestOf(operation), ...verdict },
    });
    if (verdict.verdict === 'allow') return { allowed: true };
    if (verdict.verdict === 'refuse') return { allowed: false, reason: verdict.reason };

    replayed?.onWait?.();
    const question = { reason: verdict.reason, operation, call: replayed && item };
    const { approval, approved, reason } = await this.questions.ask(question, signal);
    if (!approved) return { allowed: false, reason: reason ? `The user refused: ${reason}` : 'The user refused.' };
    this.approvalOf.set(item, approval);
    return { allowed: true };
  }

  private async decideOnMore(operation: BudgetOperation): Promise<void> {
    const reason = 'It has reached a limit, and waits until you allow more.';
    const { session, spec } = this.context.record.claimed;
    // Whoever started a child set its budget, so the user is asked only about the accounts above it.
    const final = this.context.rules.unattended || (spec.controller !== 'user' && operation.account === session);
    const raised = !final && (await this.questions.ask({ reason, operation }, this.over.signal)).approved;
    if (raised) return;
    const failure = describeShortfall(operation);
    this.fail(failure);
    throw HarnessError.from(failure);
  }

  /** Waiting for a person or a sub-agent is free, so the clock does nothing then, and starts anew when the session goes on. */
  private startClock(time_left_ms: number): void {
    const { session, spec } = this.context.record.claimed;
    const seconds = spec.budget.max_wall_seconds;
    const shortfall = {
      limit: 'max_wall_seconds',
      account: session,
      ceiling: seconds,
      used: seconds,
      increase: seconds,
    } as const;
    const timeUp = (): void => {
      // The agent may give up its question, and then nothing starts the clock anew.
      if (this.questions.open || this.waits.open) this.timer = setTimeout(timeUp, RECHECK_MS);
      // A refusal has already failed the turn.
      else this.askForMore({ kind: 'budget', ...shortfall }).catch(() => {});
    };
    this.time_left_ms = time_left_ms;
    clearTimeout(this.timer);
    this.timer = setTimeout(timeUp, Math.min(Math.max(time_left_ms, 0), MAX_TIMER_MS));
  }

  private write(event: JournalEvent): void {
    this.context.record.journal(event).catch((error: unknown) => this.fail(failureOf(error)));
  }

  private fail(failure: Failure): void {
    this.failure ??= failure;
    this.cancel();
  }

  private cancel(): void {
    if (this.over.signal.aborted) return;
    this.over.abort();
    this.context.agent.cancel();
  }
}
