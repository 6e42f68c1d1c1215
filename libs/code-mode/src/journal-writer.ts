import type { JournalEntry } from './journal.js';
import type { ProgramHost } from './program.js';

/** Stores entries in order. Those that gather while one write is under way share the next. */
export class JournalWriter {
  private readonly unwritten: JournalEntry[] = [];
  /** Resolves when everything flushed so far is stored. After one failure it always rejects. */
  stored: Promise<void> = Promise.resolve();

  constructor(
    private readonly host: ProgramHost,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  add(entry: JournalEntry): void {
    this.unwritten.push(entry);
  }

  flush(): Promise<void> {
    this.stored = this.stored.then(async () => {
      const batch = this.unwritten.splice(0);
      if (batch.length > 0) await this.host.record?.(batch);
    });
    this.stored.catch(this.onFailure);
    return this.stored;
  }
}
