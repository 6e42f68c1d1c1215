import type { Schema } from './definition.js';
import { SHARED_PREFIX } from './schema-importer.js';

function namesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) =>
    key === '$ref' && typeof each === 'string' ? each.slice(SHARED_PREFIX.length) : namesIn(each),
  );
}

/** The schemas that a connector's methods have in common, which are stored once. */
export class SharedSchemas {
  private readonly uses: Map<string, string[]>;

  constructor(private readonly schemas: Record<string, Schema>) {
    this.uses = new Map(Object.entries(schemas).map(([name, schema]) => [name, namesIn(schema)]));
  }

  /** The schema with all that it refers to, and no more, as its `$defs`. */
  complete(schema: Schema): Schema {
    const names = new Set(namesIn(schema));
    for (const name of names) for (const used of this.uses.get(name) ?? []) names.add(used);
    const $defs = [...names].filter((name) => this.uses.has(name)).map((name) => [name, this.schemas[name]]);
    return $defs.length === 0 ? schema : { ...schema, $defs: Object.fromEntries($defs) };
  }
}
