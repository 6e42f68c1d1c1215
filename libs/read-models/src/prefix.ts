import { HarnessError } from '@harness/contracts';
import type { Database } from '@harness/event-store';
import { between, getTableColumns } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';

/** The one row whose hexadecimal id starts with `prefix`, or some of its columns. Throws `ambiguous_id` if several do. */
export async function findByPrefix<Table extends PgTable & { id: PgColumn }, Key extends keyof Table['$inferSelect']>(
  database: Database,
  table: Table,
  prefix: string,
  columns: Record<Key, PgColumn> = getTableColumns(table) as never,
): Promise<Pick<Table['$inferSelect'], Key> | undefined> {
  if (!/^[0-9a-f]+$/.test(prefix)) return undefined;
  const [found, other] = await database
    .select(columns as Record<string, PgColumn>)
    .from(table as PgTable)
    .where(between(table.id, prefix, `${prefix}g`))
    .limit(2);
  if (other) throw new HarnessError('ambiguous_id', `Several ids start with "${prefix}". Give more of it.`);
  return found as Pick<Table['$inferSelect'], Key> | undefined;
}
