import { oneLine, type StoryEvent } from '@harness/contracts';
import { events, type Database } from '@harness/event-store';
import { and, desc, eq, inArray, sql } from 'drizzle-orm';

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

/** Prepares the query for the latest things that happened in a lane, a line each and oldest first. */
export function progressQuery(database: Database): (root: string, lane: string, lines: number) => Promise<string[]> {
  const query = database
    .select({ type: events.type, data: events.data })
    .from(events)
    .where(
      and(
        eq(events.timeline, sql.placeholder('root')),
        eq(events.lane, sql.placeholder('lane')),
        inArray(events.type, Object.keys(describe)),
      ),
    )
    .orderBy(desc(events.seq))
    .limit(sql.placeholder('lines'))
    .prepare('read_progress');

  return async (root, lane, lines) => {
    const latest = lines > 0 ? await query.execute({ root, lane, lines }) : [];
    return latest
      .reverse()
      .map(({ type, data }) => oneLine(describe[type as keyof Describe]?.(data as never) ?? type, LINE_CHARS));
  };
}
