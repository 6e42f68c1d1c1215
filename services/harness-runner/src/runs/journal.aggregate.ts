import type { SessionSpec, StoryEvents } from '@harness/contracts';
import type { Aggregate, EventsOf } from '@harness/event-store';
import type { Verdict } from '@harness/policy';

export type JournalEvent = EventsOf<
  Pick<StoryEvents, 'item.started' | 'item.completed'> & {
    /** The policy's verdict on a call, stored before the call goes ahead. */
    'item.judged': Verdict & { turn: string; item: string; digest: string };
    /** An approved call has run, and the agent has reported how. */
    'approval.returned': { approval: string; status: string };
  }
>;

/** What a run's agent said and did. It has no state, and a stream apart so that no other service need read it. */
export function journalOf(place: SessionSpec): Aggregate<object, JournalEvent, JournalEvent> {
  return {
    name: 'journal',
    long: true,
    initial: {},
    decide: (event) => [event],
    evolve: (state) => state,
    place: () => place,
  };
}
