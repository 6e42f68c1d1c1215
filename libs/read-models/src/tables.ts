import type {
  Approval,
  Failure,
  LeftOut,
  LibraryEntry,
  LibraryVersion,
  Proposal,
  Role,
  SessionSpec,
  Spend,
  TurnOutcome,
} from '@harness/contracts';
import { jsonText } from '@harness/event-store';
import { sql } from 'drizzle-orm';
import { bigint, boolean, index, pgTable, text } from 'drizzle-orm/pg-core';

// Each table is the projection of one aggregate, and is written in the commit that holds its events.

const millis = (): ReturnType<typeof bigint<'number'>> => bigint({ mode: 'number' });

export interface SessionDoc {
  spec: SessionSpec;
  run?: string;
  /** The turn that is under way. */
  turn?: string;
  last?: { turn: string; outcome: TurnOutcome; answer?: string; error?: Failure };
  queued_messages: number;
  stop?: 'stopping' | 'stopped';
  worked_ms: number;
}

export const sessionRows = pgTable(
  'sessions',
  {
    id: text().primaryKey(),
    root: text().notNull(),
    parent: text(),
    run: text(),
    /** Whether it shows in a list that did not ask for all. */
    listed: boolean().notNull(),
    created_ms: millis().notNull(),
    doc: jsonText().$type<SessionDoc>().notNull(),
  },
  (table) => [
    index('sessions_newest').on(table.created_ms, table.id),
    index('sessions_children')
      .on(table.parent)
      .where(sql`parent is not null`),
  ],
);

export type RunPhase = 'requested' | 'claimed' | 'ready' | 'lost' | 'ended';

export interface RunDoc {
  epoch: number;
  /** What a slow start is doing. */
  progress?: string;
  /** Why it was asked to stop. */
  stop?: 'user' | 'idle' | 'room' | 'bound';
  /** Its latest turn. */
  turn?: { id: string; prompted: boolean; outcome?: TurnOutcome };
  error?: Failure;
  /** The owner gave it up, and nobody confirmed that its sandbox is gone. */
  abandoned?: boolean;
}

export const runRows = pgTable(
  'runs',
  {
    id: text().primaryKey(),
    session: text().notNull(),
    phase: text().$type<RunPhase>().notNull(),
    runner: text(),
    /** The lease that it is held under, while it is. */
    holder: text(),
    requested_ms: millis().notNull(),
    doc: jsonText().$type<RunDoc>().notNull(),
  },
  (table) => [
    index('runs_of_session').on(table.session),
    index('runs_open')
      .on(table.runner)
      .where(sql`phase <> 'ended'`),
  ],
);

/** Why each queued session waits. The table has one row. */
export const queueRows = pgTable('queue', {
  id: text().primaryKey(),
  doc: jsonText().$type<Record<string, string>>().notNull(),
});

export const approvalRows = pgTable(
  'approvals',
  {
    id: text().primaryKey(),
    session: text().notNull(),
    pending: boolean().notNull(),
    requested_ms: millis().notNull(),
    /** Enough to say what waits, without the operation, which can be large. */
    brief: jsonText().$type<{ approval: string; kind: string; summary: string }>().notNull(),
    doc: jsonText().$type<Approval>().notNull(),
  },
  (table) => [
    index('approvals_of_session').on(table.session, table.requested_ms),
    index('approvals_pending')
      .on(table.requested_ms)
      .where(sql`pending`),
    index('approvals_newest').on(table.requested_ms),
  ],
);

export interface DraftDoc {
  /** `patch` is a blob's id. */
  proposal?: Proposal & { patch: string };
  /** The digest that a revert would undo. */
  last_applied?: string;
  left_out: LeftOut[];
}

export const draftRows = pgTable('drafts', {
  /** Its session's id. */
  id: text().primaryKey(),
  runner: text().notNull(),
  /** An apply or a revert has begun and not ended. */
  writing: boolean().notNull(),
  doc: jsonText().$type<DraftDoc>().notNull(),
});

export const accountRows = pgTable('accounts', {
  /** A session's id, or `day-YYYY-MM-DD`. */
  id: text().primaryKey(),
  doc: jsonText().$type<{ spend: Spend; raised_usd: number }>().notNull(),
});

/** The model requests whose worst case is reserved just now. */
export const holdRows = pgTable('holds', { id: text().primaryKey(), holder: text().notNull() });

export interface TokenDoc {
  name: string;
  role: Role;
  /** A `link` is good for one sign-in, which gives a `browser` token. */
  kind: 'bearer' | 'link' | 'browser';
  created_ms: number;
  expires_ms?: number;
}

export const tokenRows = pgTable('tokens', {
  id: text().primaryKey(),
  hash: text().notNull().unique(),
  doc: jsonText().$type<TokenDoc>().notNull(),
});

export interface LibraryDoc extends Pick<LibraryEntry, 'project' | 'name' | 'kind'> {
  /** Oldest first. The blob holds a version's text. */
  versions: (LibraryVersion & { blob: string })[];
}

export const libraryRows = pgTable(
  'library',
  {
    id: text().primaryKey(),
    project: text().notNull(),
    name: text().notNull(),
    doc: jsonText().$type<LibraryDoc>().notNull(),
  },
  (table) => [index('library_by_project').on(table.project, table.name)],
);
