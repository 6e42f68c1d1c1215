import type { SavedItem } from '@harness/code-mode';
import { HarnessError, LIBRARY_LIMITS, type CallerCommand, type LibraryEntry } from '@harness/contracts';
import { Dispatcher, EventStore } from '@harness/event-store';
import { digestOf } from '@harness/policy';
import { libraryEntryOf, LibraryQueries, versionOf, type LibraryDoc } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import { entries, type Draft } from './entry.decider.js';

interface Shelf {
  saved?: SavedItem[];
  snippet?: (name: string) => Promise<string | undefined>;
}

function idOf(project: string, name: string): string {
  return digestOf([project, name]);
}

/** What agents have learned of each project. */
@Injectable()
export class LibraryService {
  private readonly queries: LibraryQueries;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
  ) {
    this.queries = new LibraryQueries(store);
  }

  async list(project: string): Promise<LibraryEntry[]> {
    return (await this.queries.find({ project })).map(libraryEntryOf);
  }

  /** Adds a version, once for each `key`. */
  async save(draft: Omit<Draft, 'blob'>, text: string, key: string): Promise<{ name: string; version: number }> {
    const { project, name } = draft;
    if (text.length > LIBRARY_LIMITS.text_chars)
      throw new HarnessError('too_large', `An entry has at most ${LIBRARY_LIMITS.text_chars} characters. Shorten it.`);
    const others = (await this.list(project)).filter((entry) => entry.name !== name);
    if (others.length >= LIBRARY_LIMITS.entries)
      throw new HarnessError(
        'too_large',
        'The library is full. Save under a name that it has, or ask the user to forget some.',
      );
    const blob = await this.store.putBlob(Buffer.from(text));
    const id = idOf(project, name);
    const command = { type: 'save', draft: { ...draft, blob } } as const;
    const request = { id: `library ${key}`, digest: id };
    const version = await this.dispatcher.run(
      id,
      async (work) => (await work.decide(entries, id, command)).state.last_version,
      request,
    );
    return { name, version };
  }

  /** Gives a version's text, and counts a use of it if the entry is of the kind `counted`. Throws `not_found`. */
  async open(
    project: string,
    name: string,
    { version: wanted, counted }: { version?: number; counted: LibraryDoc['kind'] },
  ): Promise<Pick<LibraryEntry, 'kind' | 'version' | 'description'> & { text: string }> {
    const id = idOf(project, name);
    const { doc } = await this.dispatcher.read(entries, id);
    if (!doc) throw new HarnessError('not_found', `The library has no entry ${name}. See library.list().`);
    const stored = versionOf(doc, wanted);
    const { version, description } = stored;
    if (doc.kind === counted)
      await this.dispatcher.run(id, (work) => work.decide(entries, id, { type: 'use', version }));
    return { kind: doc.kind, version, description, text: await this.queries.textOf(stored) };
  }

  /** What a program's search finds, and what `codemode.run` runs. */
  async shelfOf(project: string): Promise<Shelf> {
    const saved = await this.list(project);
    const snippet = async (name: string): Promise<string | undefined> => {
      const { doc } = await this.dispatcher.read(entries, idOf(project, name));
      return doc?.kind === 'snippet' ? (await this.open(project, name, { counted: 'snippet' })).text : undefined;
    };
    // Without entries, the catalogue's search index can be used as it is.
    return { saved: saved.length > 0 ? saved : undefined, snippet };
  }

  async forget({ args: { folder, name }, request }: CallerCommand<'runner.forget'>): Promise<LibraryEntry> {
    const project = await this.queries.projectOf(folder);
    const id = idOf(project, name);
    return this.dispatcher.run(
      id,
      async (work) => {
        const { doc } = await work.read(entries, id);
        if (!doc)
          throw new HarnessError(
            'not_found',
            `The library of ${project} has no ${name}. See \`harness library list\`.`,
          );
        await work.decide(entries, id, { type: 'forget' });
        return libraryEntryOf(doc);
      },
      request,
    );
  }
}
