import { newId, periodically, type Log } from '@harness/platform';
import { inArray, sql } from 'drizzle-orm';
import type { Database } from './database.js';
import { leases } from './tables.js';

const CHECKS_A_LEASE = 5;

/** One life of one process. Whatever it holds is lost to it once it stops renewing. */
export class Lease {
  readonly holder = newId();
  private readonly stopRenewing: () => void;

  constructor(
    private readonly database: Database,
    lease_ms: number,
    log: Log,
  ) {
    this.stopRenewing = periodically('Renewing the lease', lease_ms / CHECKS_A_LEASE, log, async () => {
      await database
        .insert(leases)
        .values({ holder: this.holder, beat: 1 })
        .onConflictDoUpdate({ target: leases.holder, set: { beat: sql`${leases.beat} + 1` } });
    });
  }

  async release(): Promise<void> {
    this.stopRenewing();
    await this.database.delete(leases).where(inArray(leases.holder, [this.holder]));
  }
}

/**
 * Calls `expire` for each held thing whose holder has not renewed for a whole lease. It counts its own checks and
 * reads no clock, so a machine that slept or a database that was away costs a holder one check, not its lease.
 */
export function watchLeases<Held extends { holder: string | null }>(options: {
  database: Database;
  lease_ms: number;
  log: Log;
  held(): Promise<Held[]>;
  expire(held: Held): Promise<unknown>;
}): () => void {
  const { database, lease_ms, log } = options;
  let seen = new Map<string | null, { beat?: number; missed: number }>();

  return periodically('Watching leases', lease_ms / CHECKS_A_LEASE, log, async () => {
    const held = await options.held();
    const holders = [...new Set(held.flatMap(({ holder }) => holder ?? []))];
    const beats = holders.length > 0 ? await database.select().from(leases).where(inArray(leases.holder, holders)) : [];
    seen = new Map(
      holders.map((holder) => {
        const beat = beats.find((lease) => lease.holder === holder)?.beat;
        const last = seen.get(holder);
        return [holder, { beat, missed: last && last.beat === beat ? last.missed + 1 : 0 }];
      }),
    );
    for (const thing of held) {
      if ((seen.get(thing.holder)?.missed ?? 0) >= CHECKS_A_LEASE) await options.expire(thing);
    }
  });
}
