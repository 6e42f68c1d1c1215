import { fieldsOf } from './definition.js';

const MAX_HOPS = 20;

/** What a `$ref` points to in its own document. No other document is ever read, so a reference to one finds nothing. */
export function lookUp(document: unknown, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  let node = document;
  for (const part of reference.split('/').slice(1)) {
    const key = decodeURIComponent(part.replace(/%(?![\da-f]{2})/gi, '%25'))
      .replaceAll('~1', '/')
      .replaceAll('~0', '~');
    node = typeof node === 'object' && node && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
  }
  return node;
}

/** The object itself, or the one that it refers to. Throws when that is not in the document. */
export function followed(document: unknown, value: unknown): Record<string, unknown> {
  let fields = fieldsOf(value);
  for (let hops = 0; typeof fields.$ref === 'string'; hops++) {
    const next = hops < MAX_HOPS ? lookUp(document, fields.$ref) : undefined;
    if (next === undefined) throw new Error(`it refers to ${fields.$ref}, which the document does not define`);
    fields = fieldsOf(next);
  }
  return fields;
}
