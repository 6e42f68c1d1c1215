import { HarnessError, type LibraryEntry } from '@harness/contracts';
import type { EventStore } from '@harness/event-store';
import { and, desc, eq, sql } from 'drizzle-orm';
import { libraryRows, type LibraryDoc } from './tables.js';

const MAX_TEXT_BYTES = 2 ** 20;

type Stored = LibraryDoc['versions'][number];

export function libraryEntryOf({ versions, ...named }: LibraryDoc): LibraryEntry {
  const { blob: _blob, ...latest } = versions.at(-1) as Stored;
  return { ...named, ...latest, uses: versions.reduce((sum, { uses }) => sum + uses, 0) };
}

/** The latest, unless one is named. Throws `not_found`. */
export function versionOf({ name, versions }: LibraryDoc, version?: number): Stored {
  const found = versions.findLast((each) => version === undefined || each.version === version);
  if (found) return found;
  const known = `${versions[0]?.version} to ${versions.at(-1)?.version}`;
  throw new HarnessError('not_found', `${name} has no version ${version}. It has ${known}.`);
}

export class LibraryQueries {
  constructor(private readonly store: EventStore) {}

  /** In order of project and name. */
  async find({ project, name }: { project?: string; name?: string }): Promise<LibraryDoc[]> {
    const rows = await this.store.database
      .select({ doc: libraryRows.doc })
      .from(libraryRows)
      .where(
        and(
          project === undefined ? undefined : eq(libraryRows.project, project),
          name === undefined ? undefined : eq(libraryRows.name, name),
        ),
      )
      .orderBy(libraryRows.project, libraryRows.name);
    return rows.map(({ doc }) => doc);
  }

  /** The innermost project that holds the folder and has a library, or else the folder itself. */
  async projectOf(folder: string): Promise<string> {
    const [row] = await this.store.database
      .select({ project: libraryRows.project })
      .from(libraryRows)
      .where(sql`starts_with(${`${folder}/`}, ${libraryRows.project} || '/')`)
      .orderBy(desc(sql`length(${libraryRows.project})`))
      .limit(1);
    return row?.project ?? folder;
  }

  async textOf({ blob }: Stored): Promise<string> {
    return (await this.store.readBlob(blob, 0, MAX_TEXT_BYTES)).bytes.toString();
  }
}
