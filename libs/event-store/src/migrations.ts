import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError } from '@harness/contracts';
import { packagePath } from '@harness/platform';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { drizzle } from 'drizzle-orm/node-postgres';
import { migrate as runMigrations } from 'drizzle-orm/node-postgres/migrator';
import { openDatabase, type Database } from './database.js';

const config = { migrationsFolder: packagePath('migrations') };
const WAIT_MS = 120_000;

/** Whether the store has every migration of this build. Throws if a newer build has written to it. */
async function isCurrent({ $client: pool }: Database): Promise<boolean> {
  const known = readMigrationFiles(config).length;
  const table = await pool.query("select from pg_tables where tablename = '__drizzle_migrations'");
  const applied = table.rowCount ? ((await pool.query('select from drizzle.__drizzle_migrations')).rowCount ?? 0) : 0;
  if (applied > known) {
    throw new HarnessError('wrong_state', 'A newer release of Harness Host wrote this database. Upgrade to open it.');
  }
  return applied === known;
}

export async function migrate(url: string): Promise<void> {
  const database = openDatabase(url, WAIT_MS);
  try {
    if (await isCurrent(database)) return;
    const connection = await database.$client.connect();
    try {
      await connection.query("select pg_advisory_lock(hashtextextended('migrations', 0))");
      await runMigrations(drizzle(connection), config);
    } finally {
      connection.release(true);
    }
  } finally {
    await database.$client.end();
  }
}

/** Lets a service start beside Postgres and the migrations, instead of after them. */
export async function waitForMigrations(url: string): Promise<void> {
  const database = openDatabase(url, WAIT_MS);
  const deadline = performance.now() + WAIT_MS;
  try {
    while (!(await isCurrent(database))) {
      if (performance.now() > deadline) throw new HarnessError('unavailable', 'The migrations have not been run.');
      await sleep(50);
    }
  } finally {
    await database.$client.end();
  }
}
