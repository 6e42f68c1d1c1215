import type { Schema } from './definition.js';
import { SHARED_PREFIX } from './schema-importer.js';

/** In some large documents nearly every schema leads to every other. */
const MAX_WHOLE = 50;
const ANYTHING = {};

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

  /** The schema with what it refers to as its `$defs`. The nearest are whole, and any past the limit accept anything. */
  complete(schema: Schema): Schema {
    const names = new Set(namesIn(schema).filter((name) => this.uses.has(name)));
    const $defs = new Map<string, Schema | undefined>();
    for (const name of names) {
      const whole = $defs.size < MAX_WHOLE;
      $defs.set(name, whole ? this.schemas[name] : ANYTHING);
      if (whole) for (const used of this.uses.get(name) ?? []) if (this.uses.has(used)) names.add(used);
    }
    return $defs.size === 0 ? schema : { ...schema, $defs: Object.fromEntries($defs) };
  }
}
