import { HarnessError } from '@harness/contracts';
import type { Commit, CommitResult, NewEvent } from './commit.js';
import type { Database } from './database.js';
import { EVENTS, type Outbox, type OutboxMessage } from './outbox.js';

const MAX_BATCH = 256;
const MAX_WAITING = 20_000;

export interface EncodedCommit extends Omit<Commit, 'events' | 'reactions'> {
  id: string;
  events: (Omit<NewEvent, 'data'> & { data: string; blob?: string })[];
  messages: OutboxMessage[];
}

interface Stored {
  results: Record<number, CommitResult>;
  notice_id: string | null;
  notices: string;
}

interface Waiting {
  commit: EncodedCommit;
  /** The streams and receipts that it touches. Two commits that share one cannot share a batch. */
  keys: string[];
  resolve(result: CommitResult): void;
  reject(error: unknown): void;
}

/** Sends the commits that arrive together as one call of `commit_batch`, so that they share a disk flush and a notice. */
export class GroupCommit {
  private waiting: Waiting[] = [];
  private busy = false;

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
  ) {}

  add(commit: EncodedCommit): Promise<CommitResult> {
    if (this.waiting.length >= MAX_WAITING) {
      return Promise.reject(new HarnessError('queue_full', 'The event store is overloaded. Try again.'));
    }
    const keys = [
      ...commit.expects.map(({ stream }) => stream),
      ...(commit.receipts ?? []).map(({ id }) => `receipt ${id}`),
    ];
    return new Promise((resolve, reject) => {
      this.waiting.push({ commit, keys, resolve, reject });
      if (!this.busy) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.busy = true;
    do {
      // Writers that the last batch woke get to join this one.
      await new Promise(setImmediate);
      if (this.waiting.length > 0) await this.store(this.takeBatch());
    } while (this.waiting.length > 0);
    this.busy = false;
  }

  private takeBatch(): Waiting[] {
    const taken = new Set<string>();
    const batch: Waiting[] = [];
    const later: Waiting[] = [];
    for (const entry of this.waiting) {
      const fits = batch.length < MAX_BATCH && !entry.keys.some((key) => taken.has(key));
      (fits ? batch : later).push(entry);
      for (const key of entry.keys) taken.add(key);
    }
    this.waiting = later;
    return batch;
  }

  private async store(batch: Waiting[]): Promise<void> {
    const numbered = <Part>(partsOf: (commit: EncodedCommit) => Part[] | undefined): string =>
      JSON.stringify(batch.flatMap(({ commit }, n) => partsOf(commit)?.map((part) => ({ n, ...part })) ?? []));
    try {
      const { rows } = await this.database.$client.query<Stored>({
        name: 'commit_batch',
        text: 'select * from commit_batch($1, $2, $3, $4, $5, $6)',
        values: [
          batch.map(({ commit }) => commit.id),
          numbered(({ expects }) => expects),
          numbered(({ receipts }) =>
            receipts?.map((receipt) => ({ ...receipt, reply: JSON.stringify(receipt.reply) })),
          ),
          numbered(({ events }) => events),
          numbered(({ messages }) => messages.map((message) => ({ ...message, args: JSON.stringify(message.args) }))),
          numbered(({ rows: changed }) => changed),
        ],
      });
      const { results, notice_id: id, notices } = rows[0]!;
      batch.forEach((entry, n) => entry.resolve(results[n] ?? 'committed'));
      if (id !== null) this.outbox.send({ id, address: EVENTS, name: EVENTS, args: JSON.parse(notices) });
    } catch (error) {
      // Postgres refused something in the batch. Only the commit that holds it should fail.
      if (batch.length > 1 && !(error instanceof HarnessError)) for (const entry of batch) await this.store([entry]);
      else for (const entry of batch) entry.reject(error);
    }
  }
}
