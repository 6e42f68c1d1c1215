import { lanesUnder, oneLine, type StoryEvent } from '@harness/contracts';
import { events, type Database } from '@harness/event-store';
import { and, desc, eq, inArray, or, sql } from 'drizzle-orm';

const LINE_CHARS = 160;

type Describe = { [Event in StoryEvent as Event['type']]?: (data: Event['data']) => string };

const describe: Describe = {
  'message.queued': ({ text }) => `user: ${text}`,
  'item.started': ({ item }) => `tool: ${item.title}`,
  'item.completed': ({ item }) =>
    item.kind === 'tool_call' ? `tool ${item.status}: ${item.title}` : `${item.kind}: ${item.text}`,
  'approval.requested': ({ summary }) => `asks: ${summary}`,
  'approval.decided': ({ approved, by }) => `${approved ? 'approved' : 'refused'} by ${by}`,
  'turn.ended': ({ outcome }) => `turn ${outcome}`,
};

/** Prepares the query for the latest things in a lane and in those under it, which are marked. Oldest first. */
export function progressQuery(database: Database): (root: string, lane: string, lines: number) => Promise<string[]> {
  const query = database
    .select({ type: events.type, data: events.data, lane: events.lane })
    .from(events)
    .where(
      and(
        eq(events.timeline, sql.placeholder('root')),
        or(eq(events.lane, sql.placeholder('lane')), sql`starts_with(${events.lane}, ${sql.placeholder('below')})`),
        inArray(events.type, Object.keys(describe)),
      ),
    )
    .orderBy(desc(events.seq))
    .limit(sql.placeholder('lines'))
    .prepare('read_progress');

  return async (root, lane, lines) => {
    const latest = lines > 0 ? await query.execute({ root, lane, below: lanesUnder(lane), lines }) : [];
    return latest.reverse().map(({ type, data, lane: own }) => {
      const line = describe[type as keyof Describe]?.(data as never) ?? type;
      return oneLine(own === lane ? line : `[${own}] ${line}`, LINE_CHARS);
    });
  };
}
