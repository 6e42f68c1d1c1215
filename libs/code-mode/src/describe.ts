import { toIdentifier, type Catalogue, type CatalogueEntry, type JsonSchema, type SavedItem } from './catalogue.js';
import { comment, fieldComment, typeOf } from './schema-types.js';
import { ASKS, listed, missingPath } from './search.js';

/** A namespace whose declarations are longer is listed by name instead. */
const NAMESPACE_CHARS = 12_000;
const MAX_LISTED = 100;
const INSTRUCTIONS_CHARS = 4_000;

/** TypeScript declarations for functions, whole namespaces or snippets. For an unknown name it gives the nearest. */
export function describe(catalogue: Catalogue, target: string | string[], saved: readonly SavedItem[] = []): string {
  return [target]
    .flat()
    .map((name) => {
      const entries = catalogue.filter(({ path }) => path === name || path.startsWith(`${name}.`));
      if (entries.length > 0) return instructionsOf(name, entries) + describeEntries(entries);
      const item = saved.find((each) => each.name === name);
      if (!item) return `// ${missingPath(catalogue, name)}`;
      return (
        comment(item.description) + (item.kind === 'snippet' ? `codemode.run(${JSON.stringify(name)}, input)` : '')
      );
    })
    .join('\n');
}

function instructionsOf(name: string, entries: Catalogue): string {
  const text = entries.find(({ path, instructions }) => instructions && path !== name)?.instructions;
  if (!text) return '';
  return `// What ${name} says of itself:\n${text.slice(0, INSTRUCTIONS_CHARS).toWellFormed().replace(/^/gm, '// ')}\n`;
}

function describeEntries(entries: Catalogue): string {
  const full = entries.length <= MAX_LISTED ? declarations(entries) : undefined;
  if (full && (entries.length === 1 || full.length <= NAMESPACE_CHARS)) return full;
  const lines = entries.slice(0, MAX_LISTED).map(listed);
  return [`// ${entries.length} functions. Describe one for its types, or use codemode.search.`, ...lines].join('\n');
}

/** The declarations of every entry, however many there are. */
export function declarations(entries: Catalogue): string {
  const namespaces = new Map<string, string[]>();
  for (const entry of entries) {
    const parts = entry.path.split('.');
    const name = parts.pop()!;
    const namespace = parts.join('.');
    const lines = namespaces.get(namespace) ?? [];
    const notes = comment(entry.description) + comment(entry.asks && ASKS[entry.asks]);
    lines.push(`${notes}${namespace ? '' : 'declare '}function ${name}${signature(entry)};`);
    namespaces.set(namespace, lines);
  }
  return [...namespaces]
    .map(([name, lines]) => (name ? `declare namespace ${name} {\n  ${lines.join('\n  ')}\n}` : lines.join('\n')))
    .join('\n');
}

function signature({ input_schema, output_schema, parameters = [] }: CatalogueEntry): string {
  const properties = (input_schema.properties ?? {}) as Record<string, JsonSchema>;
  const required = Array.isArray(input_schema.required) ? (input_schema.required as string[]) : [];
  const optional = (from: number): string =>
    required.every((name) => parameters.slice(0, from).includes(name)) ? '?' : '';
  const list = parameters.map(
    (name, n) =>
      `${fieldComment(properties[name])}${toIdentifier(name)}${optional(n)}: ${typeOf(properties[name], input_schema)}`,
  );
  const others = Object.entries(properties).filter(([name]) => !parameters.includes(name));
  if (parameters.length === 0) list.push(`input${optional(0)}: ${typeOf(input_schema, input_schema)}`);
  else if (others.length > 0) {
    const options = typeOf({ properties: Object.fromEntries(others), required }, input_schema);
    list.push(`options${optional(parameters.length)}: ${options}`);
  }
  return `(${list.join(', ')}): Promise<${output_schema ? typeOf(output_schema, output_schema) : 'unknown'}>`;
}
