import type { TimelineEvent } from '@harness/contracts';
import { blobs, events, wholeData, type Database } from '@harness/event-store';
import { and, eq, gt, sql } from 'drizzle-orm';

export interface TimelineRow {
  event: TimelineEvent;
  /** Holds the whole of `event.data` when that was cut. */
  blob?: string;
}

export type ReadTimeline = (root: string, after: number, limit: number) => Promise<TimelineRow[]>;

/** Prepares the query for a timeline's events after a `seq`, with large ones whole or as they were shortened. */
export function timelineQuery(database: Database, form: 'whole' | 'short'): ReadTimeline {
  const query = database
    .select({
      seq: events.seq,
      type: events.type,
      time: events.time,
      lane: events.lane,
      data: form === 'whole' ? wholeData : events.data,
      blob: events.blob,
      total_bytes: sql<number>`octet_length(${blobs.content})`,
    })
    .from(events)
    .leftJoin(blobs, eq(blobs.id, events.blob))
    .where(and(eq(events.timeline, sql.placeholder('root')), gt(events.seq, sql.placeholder('after'))))
    .orderBy(events.seq)
    .limit(sql.placeholder('limit'))
    .prepare(`read_timeline_${form}`);

  return async (root, after, limit) =>
    (await query.execute({ root, after, limit })).map(({ blob, total_bytes, time, ...rest }) => {
      const event = { ...rest, time: time.toISOString() };
      return blob !== null && form === 'short' ? { event: { ...event, cut: { total_bytes } }, blob } : { event };
    });
}
