import type { Reaction } from '@harness/contracts';
import { periodically, type Log } from '@harness/platform';
import { and, inArray, lte, sql } from 'drizzle-orm';
import type { Database } from './database.js';
import { outbox } from './tables.js';

/** The address of event notices. One is owed until the bus has it; a command is owed until it has been handled. */
export const EVENTS = 'events';

/** How long a sent message has to be settled before the sweep sends it again. */
export const RESEND_MS = 2000;
const SWEEP_MS = 1000;
const SWEEP_LIMIT = 1000;
const SETTLE_MS = 100;

export type OutboxMessage = Reaction & { id: string };
export type Publish = (message: OutboxMessage) => Promise<void>;

/** Sends what commits owe to the bus, at least once. Postgres keeps each message until it is settled. */
export class Outbox {
  private settled: string[] = [];
  private settling?: NodeJS.Timeout;
  private stopSweep?: () => void;

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly log: Log,
  ) {}

  send(message: OutboxMessage): void {
    this.publish(message).then(
      () => message.address === EVENTS && this.settle(message.id),
      (err: unknown) => this.log.debug({ err, message: message.id }, 'left a message to the sweep'),
    );
  }

  settle(id: string): void {
    this.settled.push(id);
    this.settling ??= setTimeout(() => void this.deleteSettled(), SETTLE_MS);
  }

  /** Sends the deadlines that are due and the messages that were lost, among those owed to these addresses. */
  startSweep(addresses: string[]): void {
    this.stopSweep = periodically('The outbox sweep', SWEEP_MS, this.log, async () => {
      const due = this.database
        .select({ id: outbox.id })
        .from(outbox)
        .where(and(inArray(outbox.address, addresses), lte(outbox.due_at, sql`now()`)))
        .orderBy(outbox.due_at)
        .limit(SWEEP_LIMIT)
        .for('update', { skipLocked: true });
      const messages = await this.database
        .update(outbox)
        .set({ due_at: sql`now() + ${RESEND_MS} * interval '1 ms'` })
        .where(inArray(outbox.id, due))
        .returning();
      for (const message of messages) this.send(message);
    });
  }

  async close(): Promise<void> {
    this.stopSweep?.();
    if (this.settling) await this.deleteSettled();
  }

  private async deleteSettled(): Promise<void> {
    const ids = this.settled;
    clearTimeout(this.settling);
    this.settled = [];
    this.settling = undefined;
    await this.database.$client
      .query('delete from outbox where id = any($1)', [ids])
      .catch((err: unknown) => this.log.warn({ err }, 'settled messages will be sent again'));
  }
}
