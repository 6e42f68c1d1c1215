import type { Agent, AgentHost, Verdict } from '@harness/agents';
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
import { digestOf, judge, type Rules } from '@harness/policy';
import type { RunTurn, TurnEnd } from '@harness/runs';
import type { Spender } from '../models/model-relay.js';
import type { JournalEvent } from './journal.aggregate.js';
import { Questions } from './questions.js';
import type { RunRecord } from './run-record.js';

/** A larger piece of text reaches readers with its item, since the bus has a limit. */
const MAX_DELTA_CHARS = 100_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface TurnContext {
  record: RunRecord;
  rules: Rules;
  agent: Agent;
  deletesUsersFile(paths: string[]): Promise<boolean>;
  broadcast(delta: Delta): void;
}

/** One turn as its runner sees it: what the agent reports, what it may do, and when it must stop. */
export class Turn implements AgentHost, Spender {
  private readonly questions: Questions;
  private readonly over = new AbortController();
  private readonly approvalOf = new Map<string, string>();
  /** Why the host ended the turn. */
  private failure?: Failure;
  private lastRefusal?: Failure;
  /** Pending while the user decides on more budget. Model requests and tool calls wait behind it. */
  private paused?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private time_left_ms?: number;

  constructor(
    readonly id: string,
    private readonly context: TurnContext,
  ) {
    this.questions = new Questions(context.record);
  }

  /** Throws when the agent is no longer usable. */
  async run(turn: RunTurn): Promise<TurnEnd> {
    try {
      const result = this.context.agent.prompt(turn.text);
      this.follow(turn);
      const { outcome, answer, error } = await result;
      if (this.failure) return { outcome: 'failed', error: this.failure };
      if (outcome !== 'failed') return { outcome, answer: answer || undefined };
      return { outcome, error: this.lastRefusal ?? { code: 'agent_failed', message: error ?? 'The agent gave up.' } };
    } finally {
      clearTimeout(this.timer);
      this.over.abort();
    }
  }

  follow(turn: RunTurn): void {
    if (turn.cancelled) return this.cancel();
    if (turn.time_left_ms !== this.time_left_ms) this.startClock(turn.time_left_ms);
    this.questions.follow(turn);
  }

  delta(delta: Omit<Delta, 'turn' | 'lane'>): void {
    if (delta.text.length > MAX_DELTA_CHARS) return;
    this.context.broadcast({ turn: this.id, lane: this.context.record.claimed.spec.lane, ...delta });
  }

  itemStarted(item: ToolCallItem): void {
    this.write({ type: 'item.started', data: { turn: this.id, item } });
  }

  itemCompleted(item: Item): void {
    this.write({ type: 'item.completed', data: { turn: this.id, item } });
    const approval = this.approvalOf.get(item.id);
    if (approval && item.kind === 'tool_call')
      this.write({ type: 'approval.returned', data: { approval, status: item.status } });
  }

  async permit({ item, operation }: { item: string; operation: ToolOperation }, signal: AbortSignal): Promise<Verdict> {
    const { rules, record } = this.context;
    await this.paused;
    const deletes_users_file = operation.kind === 'delete' && (await this.context.deletesUsersFile(operation.paths));
    const verdict = judge(rules, operation, { deletes_users_file });
    await record.journal({
      type: 'item.judged',
      data: { turn: this.id, item, digest: digestOf(operation), ...verdict },
    });
    if (verdict.verdict === 'allow') return { allowed: true };
    if (verdict.verdict === 'refuse') return { allowed: false, reason: verdict.reason };

    const { approval, approved, reason } = await this.questions.ask({ reason: verdict.reason, operation }, signal);
    if (!approved) return { allowed: false, reason: reason ? `The user refused: ${reason}` : 'The user refused.' };
    this.approvalOf.set(item, approval);
    return { allowed: true };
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

  private async decideOnMore(operation: BudgetOperation): Promise<void> {
    const reason = 'It has reached a limit, and waits until you allow more.';
    const raised =
      !this.context.rules.unattended && (await this.questions.ask({ reason, operation }, this.over.signal)).approved;
    if (raised) return;
    const failure = describeShortfall(operation);
    this.fail(failure);
    throw HarnessError.from(failure);
  }

  /** Waiting for a person is free, so the clock does nothing then, and starts anew when the session goes on. */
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
      // A refusal has already failed the turn.
      if (!this.questions.open) this.askForMore({ kind: 'budget', ...shortfall }).catch(() => {});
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
