import { HarnessError } from '@harness/contracts';
import { newId } from '@harness/platform';
import type { RunTurn } from '@harness/runs';
import type { RunRecord } from './run-record.js';

/** A turn's waits for its sub-agents. The session gives up its slot for one, and releases it once it has a slot again. */
export class ChildWaits {
  private readonly waiting = new Map<string, () => void>();

  constructor(private readonly record: RunRecord) {}

  get open(): boolean {
    return this.waiting.size > 0;
  }

  /** Resolves once all of the sessions are at rest. Rejects if the turn is cancelled or `signal` aborts first. */
  async waitFor(sessions: string[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const wait = newId();
    let giveUp = (): void => {};
    const released = new Promise<boolean>((resolve) => {
      this.waiting.set(wait, () => resolve(true));
      giveUp = () => resolve(false);
    });
    signal.addEventListener('abort', giveUp);
    try {
      if ((await this.record.tell({ type: 'wait', wait, sessions })) && (await released)) return;
      // A wait for nobody is over at once, which brings the slot and the clock back.
      await this.record.tell({ type: 'wait', wait, sessions: [] });
      throw new HarnessError('wrong_state', 'The wait was given up before the sub-agents had finished.');
    } finally {
      signal.removeEventListener('abort', giveUp);
      this.waiting.delete(wait);
    }
  }

  follow({ released_waits }: RunTurn): void {
    for (const wait of released_waits) this.waiting.get(wait)?.();
  }
}
