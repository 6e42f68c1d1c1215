import { descriptionOf, fieldsOf, itemsOf, type Schema } from './definition.js';
import { Names } from './names.js';
import { lookUp } from './references.js';

const MAX_DEPTH = 64;
/** Under its own name, a pattern would be run by every reader of the schema, and with no time limit. */
export const PATTERN = 'x-pattern';
export const SHARED_PREFIX = '#/$defs/';
const TYPES: unknown[] = ['null', 'boolean', 'object', 'array', 'number', 'integer', 'string'];

/** The keywords that are kept as they are, by the type that their value must have. */
const PLAIN: Record<string, string[]> = {
  boolean: ['uniqueItems', 'deprecated', 'readOnly', 'writeOnly'],
  number: [
    'minimum',
    'maximum',
    'exclusiveMinimum',
    'exclusiveMaximum',
    'minLength',
    'maxLength',
    'minItems',
    'maxItems',
  ],
};

/**
 * Rewrites the schemas of OpenAPI 3.0 and of each JSON Schema draft in one dialect, a subset of 2020-12. What is
 * outside the subset is dropped, so the result may accept more than its source, and never less.
 */
export class SchemaImporter {
  readonly shared: Record<string, Schema> = {};
  private readonly names = new Names();
  private readonly nameOf = new Map<object, string>();
  /** Referred to but not yet converted. A queue, since a chain of references may be longer than the stack. */
  private readonly pending: [string, unknown][] = [];

  import(schema: unknown, document: unknown): Schema {
    const result = this.convert(schema, document, 0);
    for (let next; (next = this.pending.pop());) this.shared[next[0]] = this.convert(next[1], document, 0);
    return result;
  }

  private convert(value: unknown, document: unknown, depth: number): Schema {
    if (depth > MAX_DEPTH) return {};
    const source = fieldsOf(value);
    const inner = (each: unknown): Schema => this.convert(each, document, depth + 1);
    const schema = { ...valueRules(source), ...objectRules(source, document, inner), ...arrayRules(source, inner) };
    // With the keywords that tell them apart dropped, a value may fit several alternatives of a `oneOf`.
    const alternatives = itemsOf(source.anyOf ?? source.oneOf);
    if (alternatives.length > 0) schema.anyOf = alternatives.map(inner);
    if (itemsOf(source.allOf).length > 0) schema.allOf = itemsOf(source.allOf).map(inner);
    if (typeof source.$ref === 'string') Object.assign(schema, this.refer(source.$ref, document));
    if (source.nullable !== true) return schema;
    const { description, ...rules } = schema;
    return { ...(description !== undefined && { description }), anyOf: [rules, { type: 'null' }] };
  }

  private refer(reference: string, document: unknown): Schema {
    const target = lookUp(document, reference);
    if (typeof target !== 'object' || target === null) return {};
    let name = this.nameOf.get(target);
    if (name === undefined) {
      name = this.names.take(reference.slice(reference.lastIndexOf('/') + 1));
      this.nameOf.set(target, name);
      this.pending.push([name, target]);
    }
    return { $ref: SHARED_PREFIX + name };
  }
}

function valueRules(source: Schema): Schema {
  const rules: Schema = {};
  const types = [source.type].flat().filter((type) => TYPES.includes(type));
  if (types.length > 0) rules.type = types.length === 1 ? types[0] : types;
  for (const [type, keywords] of Object.entries(PLAIN))
    for (const keyword of keywords) if (typeof source[keyword] === type) rules[keyword] = source[keyword];
  for (const keyword of ['const', 'default']) if (keyword in source) rules[keyword] = source[keyword];
  const { format, pattern } = source;
  if (typeof pattern === 'string') rules[PATTERN] = pattern;
  const description = descriptionOf(
    source.description,
    types.includes('string') && typeof format === 'string' && `Format: ${format}`,
  );
  if (description) rules.description = description;
  if (itemsOf(source.enum).length > 0) rules.enum = source.enum;
  if (source.exclusiveMinimum === true && 'minimum' in rules) rules.exclusiveMinimum = rules.minimum;
  if (source.exclusiveMaximum === true && 'maximum' in rules) rules.exclusiveMaximum = rules.maximum;
  return rules;
}

function objectRules(source: Schema, document: unknown, inner: (each: unknown) => Schema): Schema {
  const rules: Schema = {};
  const properties = fieldsOf(source.properties);
  if (source.properties)
    rules.properties = Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, inner(each)]));
  // One schema serves requests and replies, and such a field is required in only one of them.
  const isOneWay = (name: string): boolean => {
    const own = fieldsOf(properties[name]);
    const { readOnly, writeOnly } = { ...fieldsOf(typeof own.$ref === 'string' && lookUp(document, own.$ref)), ...own };
    return readOnly === true || writeOnly === true;
  };
  const required = itemsOf(source.required).filter((name) => typeof name === 'string' && !isOneWay(name));
  if (required.length > 0) rules.required = required;
  const others = source.patternProperties ? undefined : source.additionalProperties;
  if (others !== undefined) rules.additionalProperties = typeof others === 'boolean' ? others : inner(others);
  return rules;
}

function arrayRules({ type, items, prefixItems = items }: Schema, inner: (each: unknown) => Schema): Schema {
  if (Array.isArray(prefixItems)) return prefixItems.length > 0 ? { prefixItems: prefixItems.map(inner) } : {};
  return items === undefined && type !== 'array' ? {} : { items: inner(items) };
}
