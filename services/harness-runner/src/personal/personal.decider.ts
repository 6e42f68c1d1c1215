import type { ArgsOf, PersonalSource } from '@harness/contracts';
import type { Aggregate, EventsOf } from '@harness/event-store';

type Import = ArgsOf<'runner.import'>;

/** The blob of each source's latest import. */
export type Personal = Partial<Record<PersonalSource, string>>;

/** The host has one such stream. */
export const PERSONAL_ID = 'owner';

export const personal: Aggregate<Personal, Import, EventsOf<{ 'personal.imported': Import }>> = {
  name: 'personal',
  initial: {},
  shared: true,
  decide: (data, state) => (state[data.source] === data.blob ? [] : [{ type: 'personal.imported', data }]),
  evolve: (state, { data }) => ({ ...state, [data.source]: data.blob }),
};
