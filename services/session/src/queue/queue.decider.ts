import { HarnessError } from '@harness/contracts';
import { row, type Aggregate, type EventsOf } from '@harness/event-store';
import { queueRows } from '@harness/read-models';

export const QUEUE = 'runs';
const MAX_QUEUED = 500;

/** What a session needs of the machine just now. */
export interface Demand {
  /** `slot`: it has work to do. `person`, `children`: its turn waits for them. `none`: it has no turn. */
  needs: 'slot' | 'person' | 'children' | 'none';
  /** Whether it has a sandbox, or one that is not yet confirmed gone. */
  sandbox: 'none' | 'alive' | 'leaving';
  /** It or its parent is in the middle of a turn, so it goes before those that have not begun. */
  urgent: boolean;
  parent?: string;
}

export interface Limits {
  slots: number;
  alive: number;
}

interface Entry extends Demand {
  session: string;
  working: boolean;
  /** Why it is not working yet. */
  reason?: string;
}

/** Every session that has or wants a slot or a sandbox, in the order in which their needs last changed. */
export type Queue = Entry[];

export interface QueueCommand {
  limits: Limits;
  report?: Demand & { session: string };
}

export type QueueEvent = EventsOf<{
  'queue.reported': Demand & { session: string };
  'queue.admitted': { session: string };
  'queue.deferred': { session: string; reason: string };
  'queue.evicted': { session: string };
}>;

function evolve(queue: Queue, event: QueueEvent): Queue {
  const change = (to: Partial<Entry>): Queue =>
    queue.map((entry) => (entry.session === event.data.session ? { ...entry, ...to } : entry));
  switch (event.type) {
    case 'queue.reported': {
      const { session, needs, sandbox } = event.data;
      const others = queue.filter((entry) => entry.session !== session);
      if (needs === 'none' && sandbox === 'none') return others;
      const same = queue.some((entry) => entry.session === session && entry.needs === needs);
      return same ? change(event.data) : [...others, { ...event.data, working: false }];
    }
    case 'queue.admitted':
      return change({ working: true, reason: undefined });
    case 'queue.deferred':
      return change({ reason: event.data.reason });
    case 'queue.evicted':
      return change({ sandbox: 'leaving' });
  }
}

/**
 * The waiting parents that lend their place within the memory bound, to one child at a time. Without that, they could
 * fill the bound and wait for ever.
 */
function lenders(queue: Queue): Set<string> {
  const lent = new Set(
    queue.flatMap(({ parent, working, sandbox }) => (working || sandbox !== 'none' ? [parent] : [])),
  );
  return new Set(queue.flatMap(({ session, needs }) => (needs === 'children' && !lent.has(session) ? session : [])));
}

/** Hands out the free slots, and stops the longest-idle sandboxes where memory is what is short. */
function schedule(queue: Queue, limits: Limits): QueueEvent[] {
  const waiting = queue.filter(({ needs, working }) => needs === 'slot' && !working);
  const idle = queue.filter(({ needs, sandbox }) => needs === 'none' && sandbox === 'alive');
  let slots = limits.slots - queue.filter(({ working }) => working).length;
  let room = limits.alive - queue.filter(({ working, sandbox }) => working || sandbox !== 'none').length;
  let room_soon = queue.filter(({ working, sandbox }) => !working && sandbox === 'leaving').length;
  let evictions = slots;
  const lending = idle.length === 0 ? lenders(queue) : new Set<string>();

  const events: QueueEvent[] = [];
  for (const { session, sandbox, parent = '', reason: said } of waiting.sort(
    (a, b) => Number(b.urgent) - Number(a.urgent),
  )) {
    if (slots > 0 && (sandbox !== 'none' || room > 0 || lending.has(parent))) {
      lending.delete(parent);
      events.push({ type: 'queue.admitted', data: { session } });
      slots--;
      evictions--;
      if (sandbox === 'none') room--;
      continue;
    }
    const victim = evictions-- > 0 && room_soon-- <= 0 ? idle.shift() : undefined;
    if (victim) events.push({ type: 'queue.evicted', data: { session: victim.session } });
    const reason =
      slots > 0
        ? `Queued: all ${limits.alive} sandboxes that memory allows are in use. Answer or stop a waiting session.`
        : `Queued: all ${limits.slots} slots have a working run. It starts when one of them finishes or waits.`;
    if (reason !== said) events.push({ type: 'queue.deferred', data: { session, reason } });
  }
  return events;
}

/** Throws `queue_full` if a new session would have too many before it. */
export function requireQueueRoom(queue: Queue): void {
  if (queue.filter(({ reason }) => reason !== undefined).length < MAX_QUEUED) return;
  throw new HarnessError('queue_full', `${MAX_QUEUED} sessions are queued already. Wait for some, or stop them.`);
}

function decide({ limits, report }: QueueCommand, queue: Queue): QueueEvent[] {
  const known = queue.find(({ session }) => session === report?.session);
  const { needs, sandbox, urgent } = known ?? { needs: 'none', sandbox: 'none', urgent: false };
  if (!report || (report.needs === needs && report.sandbox === sandbox && report.urgent === urgent)) {
    return schedule(queue, limits);
  }
  const reported: QueueEvent = { type: 'queue.reported', data: report };
  return [reported, ...schedule(evolve(queue, reported), limits)];
}

export const queue: Aggregate<Queue, QueueCommand, QueueEvent> = {
  name: 'queue',
  long: true,
  initial: [],
  decide,
  evolve,
  project: (entries, id) => [
    row(queueRows, id, {
      doc: Object.fromEntries(entries.flatMap(({ session, reason }) => (reason ? [[session, reason]] : []))),
    }),
  ],
};
