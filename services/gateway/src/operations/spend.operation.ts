import type { Output } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import type { Settings } from '@harness/platform';
import { accountRows, sessionRows } from '@harness/read-models';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';
import { between, desc, eq } from 'drizzle-orm';

const DAYS = 31;
const SESSIONS = 50;

@Injectable()
export class SpendOperation {
  constructor(
    private readonly store: EventStore,
    @InjectSettings() private readonly settings: Settings,
  ) {}

  async get(): Promise<Output<'get_spend'>> {
    const { database } = this.store;
    const [days, sessions] = await Promise.all([
      database
        .select()
        .from(accountRows)
        .where(between(accountRows.id, 'day-', 'daz'))
        .orderBy(desc(accountRows.id))
        .limit(DAYS),
      database
        .select({ id: sessionRows.id, session: sessionRows.doc, account: accountRows.doc })
        .from(sessionRows)
        .innerJoin(accountRows, eq(accountRows.id, sessionRows.id))
        .orderBy(desc(sessionRows.created_ms))
        .limit(SESSIONS),
    ]);
    return {
      days: days.map(({ id, doc }) => ({
        day: id.slice('day-'.length),
        ...doc.spend,
        max_cost_usd: this.settings.budget.day_usd + doc.raised_usd,
      })),
      sessions: sessions.map(({ id, session: { spec }, account }) => ({
        session: id,
        title: spec.title,
        ...account.spend,
        max_cost_usd: spec.budget.max_cost_usd + account.raised_usd,
      })),
    };
  }
}
