import { randomUUID } from 'node:crypto';
import { HarnessError, type Reply, type RequestKey } from '@harness/contracts';
import { sha256 } from '@harness/platform';
import { and, eq, gt, sql } from 'drizzle-orm';
import type { Commit, CommitResult } from './commit.js';
import type { Database } from './database.js';
import { GroupCommit, type EncodedCommit } from './group-commit.js';
import { RESEND_MS, type Outbox } from './outbox.js';
import { INLINE_BYTES, shorten } from './shorten.js';
import { blobs, events, receipts, snapshots } from './tables.js';

export interface StoredEvent {
  version: number;
  type: string;
  data: Record<string, unknown>;
  time: Date;
}

/** An event's data, from its blob if it has one. The query must join `blobs`. */
export const wholeData = sql`coalesce(convert_from(${blobs.content}, 'UTF8'), ${events.data})`.mapWith(events.data);

export class EventStore {
  private readonly group: GroupCommit;
  private readonly streamQuery: { execute(values: { stream: string; after: number }): Promise<StoredEvent[]> };

  constructor(
    readonly database: Database,
    private readonly outbox: Outbox,
  ) {
    this.group = new GroupCommit(database, outbox);
    this.streamQuery = database
      .select({ version: events.version, type: events.type, data: wholeData, time: events.time })
      .from(events)
      .leftJoin(blobs, eq(blobs.id, events.blob))
      .where(and(eq(events.stream, sql.placeholder('stream')), gt(events.version, sql.placeholder('after'))))
      .orderBy(events.version)
      .prepare('read_stream');
  }

  /** Resolves once the commit is on disk, or is known not to be. Its messages then go out. */
  async commit({ reactions = [], ...commit }: Commit): Promise<CommitResult> {
    const id = randomUUID();
    const encoded: EncodedCommit['events'] = [];
    for (const event of commit.events) {
      const data = JSON.stringify(event.data);
      if (Buffer.byteLength(data) <= INLINE_BYTES) encoded.push({ ...event, data });
      else encoded.push({ ...event, data: shorten(event.data), blob: await this.putBlob(Buffer.from(data)) });
    }
    const owed = reactions.map((message, n) => ({ ...message, id: `${id}-${n}` }));
    const messages = owed.map((message) => ({ ...message, after_ms: message.after_ms ?? RESEND_MS }));

    const result = await this.group.add({ ...commit, id, events: encoded, messages });
    if (result === 'committed') for (const message of owed) if (!message.after_ms) this.outbox.send(message);
    return result;
  }

  readStream(stream: string, after: number): Promise<StoredEvent[]> {
    return this.streamQuery.execute({ stream, after });
  }

  async readSnapshot(stream: string): Promise<{ version: number; state: unknown } | undefined> {
    const [snapshot] = await this.database.select().from(snapshots).where(eq(snapshots.id, stream));
    return snapshot;
  }

  /** The reply that this request got before, or a refusal if its id was used to ask for something else. */
  async savedReply(request: RequestKey): Promise<Reply | undefined> {
    const [receipt] = await this.database.select().from(receipts).where(eq(receipts.id, request.id));
    if (receipt === undefined || receipt.digest === request.digest) return receipt?.reply as Reply | undefined;
    const message = `The request id "${request.id}" was already used with other arguments. Use a new id.`;
    return { failure: new HarnessError('request_id_reused', message).toJSON() };
  }

  async putBlob(content: Buffer): Promise<string> {
    const id = sha256(content);
    await this.database.insert(blobs).values({ id, content }).onConflictDoNothing();
    return id;
  }

  async readBlob(id: string, offset: number, length: number): Promise<{ bytes: Buffer; total_bytes: number }> {
    const [part] = await this.database
      .select({
        bytes: sql<Buffer>`substring(${blobs.content} from ${offset + 1}::int for ${length}::int)`,
        total_bytes: sql<number>`octet_length(${blobs.content})`,
      })
      .from(blobs)
      .where(eq(blobs.id, id));
    if (part === undefined) throw new Error(`The blob ${id} is missing.`);
    return part;
  }
}
