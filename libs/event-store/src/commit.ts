import type { Reaction, Reply, RequestKey } from '@harness/contracts';
import { getTableColumns, getTableName } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';

export interface NewEvent {
  stream: string;
  version: number;
  timeline: string;
  lane: string;
  type: string;
  data: object;
  time_ms: number;
}

/** Replaces the row with this id, or with no `values` removes it. */
export interface Row {
  table: string;
  id: string;
  values?: Record<string, unknown>;
}

export type Receipt = RequestKey & { reply: Reply };

/** What is stored together or not at all. */
export interface Commit {
  /** The version of every stream that was read, written to or not. An empty stream is at 0. */
  expects: { stream: string; version: number }[];
  events: NewEvent[];
  rows?: Row[];
  receipts?: Receipt[];
  reactions?: Reaction[];
}

/** `conflict`: a stream is at another version. `duplicate`: a receipt exists already. Neither stored anything. */
export type CommitResult = 'committed' | 'conflict' | 'duplicate';

/** A row of a read model, whose table has a text primary key called `id`. */
export function row<Table extends PgTable>(table: Table, id: string, values?: Omit<Table['$inferSelect'], 'id'>): Row {
  const given: Record<string, unknown> = { ...values, id };
  const encoded = Object.entries(getTableColumns(table)).map(([key, column]) => [
    column.name,
    given[key] === null ? null : column.mapToDriverValue(given[key]),
  ]);
  return { table: getTableName(table), id, values: values && Object.fromEntries(encoded) };
}
