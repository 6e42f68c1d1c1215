import type { JsonObject } from '../pivot/conversation.js';

/** Google writes these 64-bit numbers as strings. */
const COUNT = /^(min|max)(Items|Length|Properties)$/;

/** Turns Google's own kind of schema, with its upper-case types, into JSON Schema. */
export function jsonSchemaOf({ nullable, propertyOrdering: _order, ...schema }: JsonObject): JsonObject {
  const convert = (key: string, value: unknown): unknown => {
    if (key === 'type' && typeof value === 'string')
      return nullable ? [value.toLowerCase(), 'null'] : value.toLowerCase();
    if (key === 'items') return jsonSchemaOf(value as JsonObject);
    if (key === 'anyOf') return (value as JsonObject[]).map(jsonSchemaOf);
    if (key !== 'properties') return COUNT.test(key) ? Number(value) : value;
    return Object.fromEntries(
      Object.entries(value as Record<string, JsonObject>).map(([name, each]) => [name, jsonSchemaOf(each)]),
    );
  };
  return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, convert(key, value)]));
}
