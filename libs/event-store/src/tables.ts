import {
  bigint,
  customType,
  integer,
  pgTable,
  primaryKey,
  smallint,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from 'drizzle-orm/pg-core';

/** JSON kept as text, because `jsonb` refuses U+0000 and half a surrogate pair. Cast it to `json` to query it. */
export const jsonText = customType<{ data: unknown; driverData: string }>({
  dataType: () => 'text',
  toDriver: (value) => JSON.stringify(value),
  fromDriver: (value) => JSON.parse(value),
});

const bytes = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

export const events = pgTable(
  'events',
  {
    stream: text().notNull(),
    version: integer().notNull(),
    timeline: text().notNull(),
    /** Gapless within its timeline, from 1. */
    seq: integer().notNull(),
    lane: text().notNull(),
    type: text().notNull(),
    type_version: smallint().notNull().default(1),
    /** Shortened when `blob` holds the whole of it. */
    data: jsonText().$type<Record<string, unknown>>().notNull(),
    blob: text(),
    commit_id: uuid().notNull(),
    time: timestamp({ withTimezone: true }).notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.stream, table.version] }),
    uniqueIndex('events_timeline').on(table.timeline, table.seq),
  ],
);

/** Named by the SHA-256 of their content. */
export const blobs = pgTable('blobs', { id: text().primaryKey(), content: bytes().notNull() });

export const receipts = pgTable('receipts', {
  id: text().primaryKey(),
  digest: text().notNull(),
  reply: jsonText().notNull(),
  time: timestamp({ withTimezone: true }).notNull().defaultNow(),
});

/** Messages that are still owed. One that is due in the future is a deadline. */
export const outbox = pgTable('outbox', {
  id: text().primaryKey(),
  address: text().notNull(),
  name: text().notNull(),
  args: jsonText().notNull(),
  due_at: timestamp({ withTimezone: true }).notNull(),
});

/** A shortcut to a long stream's state. Deleting one loses nothing. */
export const snapshots = pgTable('snapshots', {
  id: text().primaryKey(),
  version: integer().notNull(),
  state: jsonText().notNull(),
});

/** A process shows that it lives by counting `beat` up. */
export const leases = pgTable('leases', { holder: text().primaryKey(), beat: bigint({ mode: 'number' }).notNull() });
