import { HarnessError, type BudgetOperation, type Decision } from '@harness/contracts';
import { newId } from '@harness/platform';
import { digestOf } from '@harness/policy';
import type { Question, RunTurn } from '@harness/runs';
import type { RunRecord } from './run-record.js';

/** Puts a turn's questions to a person, and hands each decision to the one call that waits for it. */
export class Questions {
  private readonly waiting = new Map<string, (decision: Decision) => void>();
  /** Those that an earlier holder of the turn left open, until a call asks one again or is past it. */
  private inherited: Question[];
  private readonly delivered: RunTurn['delivered'];
  private latest?: RunTurn;

  constructor(
    private readonly record: RunRecord,
    turn: string,
  ) {
    const before = record.claimed.turn?.id === turn ? record.claimed.turn : undefined;
    this.inherited = before?.questions ?? [];
    this.delivered = before?.delivered ?? [];
  }

  get open(): boolean {
    return this.waiting.size > 0;
  }

  get inheritedShortfall(): BudgetOperation | undefined {
    return this.inherited.map(({ operation }) => operation).find((operation) => operation.kind === 'budget');
  }

  /**
   * Rejects if the turn is cancelled or `signal` aborts first. An approval is marked as delivered before it is used.
   * A replayed call finds its question, or its decision, only if its operation is still the same.
   */
  async ask(question: Omit<Question, 'approval'>, signal: AbortSignal): Promise<Decision & { approval: string }> {
    signal.throwIfAborted();
    const { call } = question;
    const digest = digestOf(question.operation);
    const decided = this.delivered.find((known) => known.call === call && known.digest === digest);
    if (decided) return { ...decided.decision, approval: decided.approval };

    const asked = this.inherited.find((known) => known.call === call && digestOf(known.operation) === digest);
    this.inherited = this.inherited.filter((known) => known !== asked);
    const approval = asked?.approval ?? newId();
    let giveUp = (): void => {};
    const answer = new Promise<Decision | undefined>((resolve) => {
      this.waiting.set(approval, resolve);
      giveUp = () => resolve(undefined);
    });
    signal.addEventListener('abort', giveUp);
    if (this.latest) this.follow(this.latest);
    try {
      await this.withdraw((other) => other === call);
      const open = asked ?? (await this.record.tell({ type: 'ask', question: { approval, ...question } }));
      const decision = open && (await answer);
      if (decision && (await this.record.tell({ type: 'deliver', approval, digest }))) return { ...decision, approval };
      await this.record.tell({ type: 'drop', approval });
      throw new HarnessError('wrong_state', 'The turn ended before the user answered.');
    } finally {
      signal.removeEventListener('abort', giveUp);
      this.waiting.delete(approval);
    }
  }

  /** Takes the inherited questions of these calls out of the inbox. */
  async withdraw(isPast: (call: string) => boolean): Promise<void> {
    const past = this.inherited.filter(({ call }) => call !== undefined && isPast(call));
    this.inherited = this.inherited.filter((question) => !past.includes(question));
    for (const { approval } of past) await this.record.tell({ type: 'drop', approval });
  }

  follow(turn: RunTurn): void {
    this.latest = turn;
    for (const { approval, decision, released } of turn.questions) {
      if (decision && released) this.waiting.get(approval)?.(decision);
    }
  }
}
