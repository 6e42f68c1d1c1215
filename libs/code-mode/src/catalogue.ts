export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type JsonSchema = Record<string, unknown>;

/**
 * What running a call twice would do. `idempotent` means that the tool honours the call's idempotency key.
 * A `once` call that a crash interrupted is never run again.
 */
export type Effect = 'read_only' | 'idempotent' | 'once';

/** One function of a program's API. */
export interface CatalogueEntry {
  /** Identifiers joined by dots, such as `files.read` or `delegate`. `toIdentifier` makes one from any name. */
  path: string;
  description: string;
  /** The engine checks each input against this before the host hears of the call. */
  input_schema: JsonSchema;
  output_schema?: JsonSchema;
  /**
   * The input fields that positional arguments become. One more argument may hold the other fields, so `['task']`
   * allows `delegate(task, { agent })`. Without it the only argument is the input.
   */
  parameters?: string[];
  effect: Effect;
  /** Whether a call needs the user's approval. This only tells the model, and the host decides each call. */
  asks?: 'always' | 'sometimes';
  /** What holds for its whole namespace. `codemode.describe` of the namespace shows it. */
  instructions?: string;
}

export type Catalogue = readonly CatalogueEntry[];

/** Something that `codemode.search` finds beside the catalogue. A snippet runs by `codemode.run(name, input)`. */
export interface SavedItem {
  kind: 'snippet' | 'note';
  name: string;
  description: string;
}

const keywords = new Set(
  `await break case catch class const continue debugger default delete do else enum export extends false finally for
  function if import in instanceof let new null return static super switch this throw true try typeof var void while
  with yield then`.split(/\s+/),
);

/** Makes any name fit for one part of a path. Different names can give one identifier, so check for a clash. */
export function toIdentifier(name: string): string {
  const plain = name.replace(/[^\w$]/g, '_').replace(/^(?=\d|$)/, '_');
  return keywords.has(plain) ? `${plain}_` : plain;
}
