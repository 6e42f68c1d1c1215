import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError, messageOf } from '@harness/contracts';
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres';
import pg from 'pg';

export type Database = NodePgDatabase & { $client: pg.Pool };

const RETRY_MS = 100;
/** SQLSTATE classes: a broken connection, a rolled-back transaction, no resources, a server stopping or starting. */
const PASSING_STATE = /^(08|40|53|57P)/;

/**
 * A pool whose queries outlast a restart of Postgres: each is tried for `patience_ms`, then throws `unavailable`.
 * A statement may therefore run twice, and every statement that goes through it is written to allow that.
 */
export function openDatabase(url: string, patience_ms: number): Database {
  const pool = new pg.Pool({
    connectionString: url,
    max: 6,
    idleTimeoutMillis: 60_000,
    connectionTimeoutMillis: 5000,
    keepAlive: true,
  });
  // An idle connection that breaks leaves the pool by itself.
  pool.on('error', () => {});

  const queryOnce = pool.query.bind(pool);
  const query = async (config: pg.QueryConfig, values?: unknown[]): Promise<pg.QueryResult> => {
    const deadline = performance.now() + patience_ms;
    for (;;) {
      try {
        return await queryOnce(config, values);
      } catch (error) {
        if (error instanceof pg.DatabaseError && !PASSING_STATE.test(error.code ?? '')) throw error;
        if (pool.ending || performance.now() > deadline) {
          const cause = `Postgres does not answer (${messageOf(error)}).`;
          throw new HarnessError('unavailable', `${cause} Try again, or see "harness service logs".`);
        }
        await sleep(RETRY_MS);
      }
    }
  };
  return drizzle(Object.assign(pool, { query }));
}
