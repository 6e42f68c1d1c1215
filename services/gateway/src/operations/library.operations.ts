import type { Arguments, LibraryEntry, Output } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { libraryEntryOf, LibraryQueries, versionOf, type LibraryDoc } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import { CommandsService, type Call } from './commands.service.js';

const MAX_LISTED = 500;
const MAX_SHOWN_WHOLE = 10;

@Injectable()
export class LibraryOperations {
  private readonly queries: LibraryQueries;

  constructor(
    private readonly commands: CommandsService,
    store: EventStore,
  ) {
    this.queries = new LibraryQueries(store);
  }

  async list({ name, folder, version }: Arguments<'list_library'>): Promise<Output<'list_library'>> {
    const docs = await this.queries.find({ name, project: folder && (await this.queries.projectOf(folder)) });
    const entries =
      name === undefined
        ? docs.slice(0, MAX_LISTED).map(libraryEntryOf)
        : await Promise.all(docs.slice(0, MAX_SHOWN_WHOLE).map((doc) => this.whole(doc, version)));
    return { entries, ...(docs.length > entries.length && { more: true }) };
  }

  forget(args: Arguments<'forget_library_entry'>, call: Call): Promise<Output<'forget_library_entry'>> {
    return this.commands.send('runner.forget', args, call);
  }

  private async whole(doc: LibraryDoc, version?: number): Promise<LibraryEntry> {
    const chosen = versionOf(doc, version);
    const text = await this.queries.textOf(chosen);
    const versions = doc.versions.map(({ blob: _blob, ...each }) =>
      each.version === chosen.version ? { ...each, text } : each,
    );
    return { ...libraryEntryOf(doc), versions: versions.reverse() };
  }
}
