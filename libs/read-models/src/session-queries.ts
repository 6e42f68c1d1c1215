import { HarnessError, type Session, type Spend } from '@harness/contracts';
import { events, type Database } from '@harness/event-store';
import { and, desc, eq, inArray, sql, type SQL } from 'drizzle-orm';
import { findByPrefix } from './prefix.js';
import { progressQuery } from './progress.js';
import { noteOf, statusOf, type SessionFacts } from './session-status.js';
import { accountRows, approvalRows, draftRows, queueRows, runRows, sessionRows } from './tables.js';

const PAGE_SESSIONS = 20;

export const NO_SPEND: Spend = { cost_usd: 0, model_calls: 0, input_tokens: 0, output_tokens: 0, estimated: false };

interface Joined extends SessionFacts {
  parent: string | null;
  has_children: boolean;
  created_ms: number;
  seq: number;
  spend?: Spend;
  pending?: (typeof approvalRows.$inferSelect)['brief'];
}

/** One statement, so that a session is seen as it was at one moment. */
function prepareJoin(database: Database, name: string, where: SQL): (values: { ids: string[] }) => Promise<Joined[]> {
  const query = database
    .select({
      id: sessionRows.id,
      parent: sessionRows.parent,
      created_ms: sessionRows.created_ms,
      session: sessionRows.doc,
      phase: runRows.phase,
      run: runRows.doc,
      draft: draftRows.doc,
      account: accountRows.doc,
      queue: queueRows.doc,
      pending: sql`(select brief from ${approvalRows} a where a.pending and a.session in (
          with recursive tree (id) as (select ${sessionRows.id} union all select c.id from ${sessionRows} c join tree on c.parent = tree.id)
          select id from tree)
        order by a.brief::json ->> 'kind' = 'apply', a.requested_ms desc limit 1)`.mapWith(approvalRows.brief),
      has_children: sql<boolean>`exists (select from ${sessionRows} c where c.parent = ${sessionRows.id})`,
      seq: sql<number>`(select max(seq) from ${events} e where e.timeline = ${sessionRows.root})`,
    })
    .from(sessionRows)
    .leftJoin(runRows, eq(runRows.id, sessionRows.run))
    .leftJoin(draftRows, eq(draftRows.id, sessionRows.id))
    .leftJoin(accountRows, eq(accountRows.id, sessionRows.id))
    .leftJoin(queueRows, sql`true`)
    .where(where)
    .orderBy(desc(sessionRows.created_ms), desc(sessionRows.id))
    .prepare(name);

  return async (values) =>
    (await query.execute(values)).map(({ run, phase, draft, account, queue, pending, ...rest }) => ({
      ...rest,
      run: run && phase ? { ...run, phase } : undefined,
      draft: draft ?? undefined,
      spend: account?.spend,
      queued: queue?.[rest.id],
      pending: pending ?? undefined,
    }));
}

export class SessionQueries {
  private readonly byIds;
  private readonly byParents;
  private readonly progress;

  constructor(
    private readonly database: Database,
    private readonly approvalUrl: (approval: string) => string,
  ) {
    const ids = sql.placeholder('ids');
    this.byIds = prepareJoin(database, 'sessions_by_id', sql`${sessionRows.id} = any(${ids})`);
    this.byParents = prepareJoin(database, 'sessions_by_parent', sql`${sessionRows.parent} = any(${ids})`);
    this.progress = progressQuery(database);
  }

  /** Takes an id or a unique prefix. */
  async find(prefix: string): Promise<{ id: string; root: string }> {
    const found = await findByPrefix(this.database, sessionRows, prefix, {
      id: sessionRows.id,
      root: sessionRows.root,
    });
    if (found) return found;
    throw new HarnessError('not_found', `There is no session "${prefix}". List them with "harness sessions".`);
  }

  async facts(id: string): Promise<SessionFacts> {
    return this.one(id);
  }

  async view(id: string, lines: number): Promise<Session> {
    return this.present(await this.one(id), lines);
  }

  async list(all: boolean, cursor?: string): Promise<{ sessions: Session[]; next_cursor: string | null }> {
    const [, before_ms, before_id] = /^(\d{1,15})-(\w+)$/.exec(cursor ?? '') ?? [];
    if (cursor !== undefined && before_id === undefined) {
      throw new HarnessError('invalid_input', 'cursor: pass the next_cursor of the page before, or none.');
    }
    const older = sql`(${sessionRows.created_ms}, ${sessionRows.id}) < (${before_ms}, ${before_id})`;
    const newest = await this.database
      .select({ id: sessionRows.id })
      .from(sessionRows)
      .where(and(all ? undefined : inArray(sessionRows.listed, [true]), cursor === undefined ? undefined : older))
      .orderBy(desc(sessionRows.created_ms), desc(sessionRows.id))
      .limit(PAGE_SESSIONS + 1);
    const page = await this.byIds({ ids: newest.slice(0, PAGE_SESSIONS).map(({ id }) => id) });
    const last = newest.length > PAGE_SESSIONS ? page.at(-1) : undefined;
    return {
      sessions: await Promise.all(page.map((joined) => this.present(joined, 0))),
      next_cursor: last ? `${last.created_ms}-${last.id}` : null,
    };
  }

  private async one(id: string): Promise<Joined> {
    const [joined] = await this.byIds({ ids: [id] });
    if (joined === undefined) throw new HarnessError('not_found', `There is no session "${id}".`);
    return joined;
  }

  private async present(joined: Joined, lines: number): Promise<Session> {
    const { id, session, draft, pending } = joined;
    const { title, agent, model, folder, root, lane } = session.spec;
    const children = joined.has_children ? await this.byParents({ ids: [id] }) : [];
    const last = session.turn === undefined ? session.last : undefined;
    const { patch: _blob, ...proposal } = draft?.proposal ?? {};
    return {
      session: id,
      run: session.run ?? null,
      title,
      agent,
      model,
      folder,
      parent: joined.parent ?? undefined,
      lane,
      status: statusOf(joined),
      answer: last?.answer,
      error: last?.error,
      waiting: pending && { ...pending, url: this.approvalUrl(pending.approval) },
      note: noteOf(joined),
      progress: await this.progress(root, lane, lines),
      agents: children.toReversed().map((child) => ({
        session: child.id,
        lane: child.session.spec.lane,
        agent: child.session.spec.agent,
        status: statusOf(child),
      })),
      spend: joined.spend ?? NO_SPEND,
      proposal: 'status' in proposal && proposal.status === 'open' ? proposal : undefined,
      created_at: new Date(joined.created_ms).toISOString(),
      seq: joined.seq,
    };
  }
}
