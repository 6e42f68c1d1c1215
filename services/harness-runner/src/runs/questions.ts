import { HarnessError, type Decision } from '@harness/contracts';
import { newId } from '@harness/platform';
import type { Question, RunTurn } from '@harness/runs';
import type { RunRecord } from './run-record.js';

/** Puts a turn's questions to a person, and hands each decision to the one call that waits for it. */
export class Questions {
  private readonly waiting = new Map<string, (decision: Decision) => void>();

  constructor(private readonly record: RunRecord) {}

  get open(): boolean {
    return this.waiting.size > 0;
  }

  /** Rejects if the turn is cancelled or `signal` aborts first. An approval is marked as delivered before it is used. */
  async ask(question: Omit<Question, 'approval'>, signal: AbortSignal): Promise<Decision & { approval: string }> {
    signal.throwIfAborted();
    const approval = newId();
    let giveUp = (): void => {};
    const answer = new Promise<Decision | undefined>((resolve) => {
      this.waiting.set(approval, resolve);
      giveUp = () => resolve(undefined);
    });
    signal.addEventListener('abort', giveUp);
    try {
      const decision = (await this.record.tell({ type: 'ask', question: { approval, ...question } })) && (await answer);
      if (decision && (await this.record.tell({ type: 'deliver', approval }))) return { ...decision, approval };
      await this.record.tell({ type: 'drop', approval });
      throw new HarnessError('wrong_state', 'The turn ended before the user answered.');
    } finally {
      signal.removeEventListener('abort', giveUp);
      this.waiting.delete(approval);
    }
  }

  follow({ questions }: RunTurn): void {
    for (const { approval, decision, released } of questions) {
      if (decision && released) this.waiting.get(approval)?.(decision);
    }
  }
}
