import type { Client } from '@harness/client';
import type { Input, Session, TimelineEvent } from '@harness/contracts';
import { eventually } from './eventually.js';

/** Waits until the session is neither queued nor running. */
export function atRest(api: Client, session: string): Promise<Session> {
  return api.get_session({ session, wait_seconds: 100 });
}

export async function runTask(api: Client, input: Input<'start_session'>): Promise<Session> {
  return atRest(api, (await api.start_session(input)).session);
}

export async function followUp(api: Client, session: string, text: string): Promise<Session> {
  await api.send_message({ session, text });
  return atRest(api, session);
}

export async function timeline(api: Client, session: string): Promise<TimelineEvent[]> {
  const events: TimelineEvent[] = [];
  for (let more = true; more;) {
    const page = await api.read_events({ session, after: events.length, limit: 1000 });
    events.push(...page.events);
    more = page.more;
  }
  return events;
}

export async function eventsOf(api: Client, session: string, type: string): Promise<Record<string, any>[]> {
  return (await timeline(api, session)).filter((event) => event.type === type).map(({ data }) => data);
}

/** Waits until the session's timeline has `count` events of the type, and gives their data. */
export async function untilEvent(
  api: Client,
  session: string,
  type: string,
  count = 1,
): Promise<Record<string, any>[]> {
  await eventually(async () => (await eventsOf(api, session, type)).length >= count);
  return eventsOf(api, session, type);
}
