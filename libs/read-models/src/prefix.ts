import { HarnessError } from '@harness/contracts';
import type { Database } from '@harness/event-store';
import { between } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';

/** The one row whose hexadecimal id starts with `prefix`. Throws `ambiguous_id` when several do. */
export async function findByPrefix<Table extends PgTable & { id: PgColumn }>(
  database: Database,
  table: Table,
  prefix: string,
): Promise<Table['$inferSelect'] | undefined> {
  if (!/^[0-9a-f]+$/.test(prefix)) return undefined;
  const [found, other] = await database
    .select()
    .from(table as PgTable)
    .where(between(table.id, prefix, `${prefix}g`))
    .limit(2);
  if (other) throw new HarnessError('ambiguous_id', `Several ids start with "${prefix}". Give more of it.`);
  return found;
}
