import type { Client } from '@harness/client';
import { failureOf, type Approval } from '@harness/contracts';
import { failureText } from '../text/failure.js';
import { shortId } from '../text/style.js';
import type { StoryPrinter } from './story-printer.js';

/** Puts a followed turn's requests to the person at the terminal, one at a time and each once. */
export class ApprovalDesk {
  readonly #asked = new Set<string>();
  #open?: { id: string; takeAway: AbortController; finished: Promise<void> };
  #closed = false;

  constructor(
    private readonly client: Client,
    private readonly printer: StoryPrinter,
    private readonly pending: ReadonlyMap<string, Approval>,
    private readonly onBreakOff: () => void,
  ) {}

  /** Call it when `pending` may have changed. */
  update(): void {
    if (this.#open && !this.pending.has(this.#open.id)) this.#open.takeAway.abort();
    if (this.#open || this.#closed) return;
    const approval = [...this.pending.values()].find(({ id }) => !this.#asked.has(id));
    if (!approval) return;
    this.#asked.add(approval.id);
    const takeAway = new AbortController();
    const finished = this.#ask(approval, takeAway.signal).then(() => {
      this.#open = undefined;
      this.update();
    });
    this.#open = { id: approval.id, takeAway, finished };
  }

  /** Asks no more. Resolves once the screen is free. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#open?.takeAway.abort();
    await this.#open?.finished;
  }

  async #ask(approval: Approval, signal: AbortSignal): Promise<void> {
    try {
      const answered = await this.printer.hold(async () => {
        const { askApproval } = await import('./ask-approval.js');
        return askApproval(this.client, approval, signal);
      });
      if (!answered && !signal.aborted) this.onBreakOff();
    } catch (error) {
      this.printer.line(`${failureText(failureOf(error))}\nSee \`harness inbox show ${shortId(approval.id)}\`.`);
    }
  }
}
