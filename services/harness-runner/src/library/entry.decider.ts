import { HarnessError, LIBRARY_LIMITS, type LibraryVersion } from '@harness/contracts';
import { row, type Aggregate, type EventsOf } from '@harness/event-store';
import { libraryRows, type LibraryDoc } from '@harness/read-models';

export type Draft = Omit<LibraryDoc, 'versions'> & Pick<LibraryVersion, 'description' | 'origin'> & { blob: string };

/** One name in one project's library. */
export interface Entry {
  doc?: LibraryDoc;
  /** It outlasts a forgetting, so that one number never stands for two texts. */
  last_version: number;
}

type Command = { type: 'save'; draft: Draft } | { type: 'use'; version: number } | { type: 'forget' };

type Event = EventsOf<{
  'library.saved': Draft & { version: number };
  'library.used': { version: number };
  'library.forgotten': object;
}>;

function save(draft: Draft, { doc, last_version }: Entry): Event[] {
  if (doc && doc.kind !== draft.kind)
    throw new HarnessError('conflict', `${doc.name} is a ${doc.kind}. Give the ${draft.kind} another name.`);
  const latest = doc?.versions.at(-1);
  if (latest?.blob === draft.blob && latest.description === draft.description) return [];
  if (doc && doc.versions.length >= LIBRARY_LIMITS.versions)
    throw new HarnessError('too_large', `${doc.name} has ${LIBRARY_LIMITS.versions} versions. Use a new name.`);
  return [{ type: 'library.saved', data: { ...draft, version: last_version + 1 } }];
}

export const entries: Aggregate<Entry, Command, Event> = {
  name: 'library',
  initial: { last_version: 0 },
  long: true,

  decide(command, state) {
    if (command.type === 'save') return save(command.draft, state);
    if (!state.doc) return [];
    if (command.type === 'forget') return [{ type: 'library.forgotten', data: {} }];
    return [{ type: 'library.used', data: { version: command.version } }];
  },

  evolve({ doc, last_version }, event, time_ms) {
    const versions = doc?.versions ?? [];
    switch (event.type) {
      case 'library.saved': {
        const { project, name, kind, ...saved } = event.data;
        const added = { ...saved, created_at: new Date(time_ms).toISOString(), uses: 0 };
        return { doc: { project, name, kind, versions: [...versions, added] }, last_version: saved.version };
      }
      case 'library.used': {
        const { version } = event.data;
        const counted = versions.map((each) => (each.version === version ? { ...each, uses: each.uses + 1 } : each));
        return { doc: doc && { ...doc, versions: counted }, last_version };
      }
      case 'library.forgotten':
        return { last_version };
    }
  },

  project: ({ doc }, id) => [row(libraryRows, id, doc && { project: doc.project, name: doc.name, doc })],
};
