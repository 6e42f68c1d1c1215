import type { JsonSchema } from './catalogue.js';

const MAX_DEPTH = 12;
const MAX_NODES = 1_500;
const COMMENT_CHARS = 600;

export function comment(text: unknown): string {
  if (typeof text !== 'string' || !text.trim()) return '';
  return `/** ${text.trim().slice(0, COMMENT_CHARS).replace(/\s+/g, ' ').replaceAll('*/', '* /')} */ `;
}

export const propertyName = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));

/**
 * Writes a JSON Schema as a TypeScript type for a model to read. References resolve against `root`. What is recursive,
 * or past the bounds on depth and size, is `unknown`.
 */
export function typeOf(schema: unknown, root: JsonSchema): string {
  let nodes = 0;

  function write(node: unknown, above: unknown[]): string {
    if (node === false) return 'never';
    if (typeof node !== 'object' || node === null) return 'unknown';
    if (above.includes(node) || above.length > MAX_DEPTH || ++nodes > MAX_NODES) return 'unknown';
    const each = node as JsonSchema;
    const inner = (child: unknown): string => write(child, [...above, node]);
    const parts = [
      typeof each.$ref === 'string' ? inner(resolve(each.$ref, root)) : 'unknown',
      own(each, inner),
      ...[each.anyOf, each.oneOf].filter(Array.isArray).map((choices) => union(choices.map(inner))),
      ...(Array.isArray(each.allOf) ? each.allOf.map(inner) : []),
    ].filter((part) => part !== 'unknown');
    const type = (parts.length > 1 ? parts.map(grouped).join(' & ') : parts[0]) ?? 'unknown';
    return each.nullable === true ? union([type, 'null']) : type;
  }

  return write(schema, []);
}

function own(schema: JsonSchema, inner: (child: unknown) => string): string {
  if ('const' in schema) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)));
  const implied = schema.properties ? 'object' : schema.items ? 'array' : 'unknown';
  const types = [schema.type ?? implied].flat().map((type) => {
    if (type === 'object') return objectType(schema, inner);
    if (type === 'integer') return 'number';
    if (type !== 'array') return ['string', 'number', 'boolean', 'null'].find((name) => name === type) ?? 'unknown';
    const tuple = schema.prefixItems ?? schema.items;
    return Array.isArray(tuple) ? `[${tuple.map(inner).join(', ')}]` : `${grouped(inner(schema.items))}[]`;
  });
  return union(types);
}

function objectType(
  { properties, required, additionalProperties }: JsonSchema,
  inner: (child: unknown) => string,
): string {
  const fields = Object.entries((properties ?? {}) as Record<string, JsonSchema | null>).map(([name, field]) => {
    const optional = Array.isArray(required) && required.includes(name) ? '' : '?';
    return `${fieldComment(field)}${propertyName(name)}${optional}: ${inner(field)}`;
  });
  if (fields.length > 0) return `{ ${fields.join('; ')} }`;
  return additionalProperties === false ? '{}' : `Record<string, ${inner(additionalProperties)}>`;
}

export function fieldComment(field: JsonSchema | null | undefined): string {
  const notes = ['format', 'default'].flatMap((key) =>
    field?.[key] === undefined ? [] : `@${key} ${JSON.stringify(field[key])}`,
  );
  return comment([field?.description, ...notes].filter((part) => typeof part === 'string').join(' '));
}

const union = (types: string[]): string =>
  types.includes('unknown') ? 'unknown' : [...new Set(types)].join(' | ') || 'never';
const grouped = (type: string): string => (/ [|&] /.test(type) ? `(${type})` : type);

function resolve(reference: string, root: JsonSchema): unknown {
  const keys = reference.split('/').slice(1);
  return keys.reduce<unknown>(
    (node, key) => (node as JsonSchema | undefined)?.[key.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
}
