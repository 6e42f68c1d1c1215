import type { Database } from '@harness/event-store';
import { sessionRows } from '@harness/read-models';
import type { Run } from '@harness/runs';
import { inArray } from 'drizzle-orm';
import type { Level } from './fit.js';

/** The run's own session and each one above it, with the budget that it was started with. */
export async function sessionBudgets(database: Database, { session, spec }: Run): Promise<Omit<Level, 'account'>[]> {
  const { ancestors, budget } = spec;
  const above =
    ancestors.length > 0 ? await database.select().from(sessionRows).where(inArray(sessionRows.id, ancestors)) : [];
  return [{ id: session, budget }, ...above.map(({ id, doc }) => ({ id, budget: doc.spec.budget }))];
}
