import { z } from 'zod';

export const LIBRARY_LIMITS = { entries: 500, versions: 100, text_chars: 20_000, description_chars: 300 };

export const libraryName = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,63}$/, 'must be up to 64 letters, digits, hyphens and underscores, starting with a letter');

export const libraryVersion = z.object({
  version: z.number(),
  description: z.string(),
  /** Where it was written. A snippet also names the program that it was. */
  origin: z.object({ session: z.string(), turn: z.string(), program: z.string().optional() }),
  created_at: z.string(),
  /** How often it was run, or read if it is a note. */
  uses: z.number(),
});
export type LibraryVersion = z.infer<typeof libraryVersion>;

/** An entry as its latest version shows it, but with the uses of all its versions. */
export const libraryEntry = libraryVersion.extend({
  /** The top of the project's repository. */
  project: z.string(),
  name: z.string(),
  kind: z.enum(['note', 'snippet']),
  /** Newest first, when the entry was asked for by name. Only one version comes with its text. */
  versions: z.array(libraryVersion.extend({ text: z.string().optional() })).optional(),
});
export type LibraryEntry = z.infer<typeof libraryEntry>;
