import type { Codec } from './bridge.js';

export function makeCodec(): Codec {
  const { stringify, parse } = JSON;
  const TAG = '$saved_as';
  const functions = new Set<string>();
  const tagged = (kind: string, value: unknown): object => ({ [TAG]: kind, value });

  function shown(_key: string, value: unknown): unknown {
    if (typeof value !== 'object') return typeof value === 'bigint' ? String(value) : value;
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    return value instanceof Error ? { ...(value as object), name: value.name, message: value.message } : value;
  }

  function saved(this: Record<string, unknown>, key: string): unknown {
    const value = this[key];
    if (typeof value === 'bigint') return tagged('bigint', String(value));
    if (typeof value === 'number' && !Number.isFinite(value)) return tagged('number', String(value));
    if (typeof value === 'function' && functions.has(String(value))) return tagged('function', String(value));
    if (value === undefined) return tagged('undefined', null);
    if (typeof value !== 'function' && (typeof value !== 'object' || !value || Array.isArray(value))) return value;
    if (value instanceof Map) return tagged('Map', [...value]);
    if (value instanceof Set) return tagged('Set', [...value]);
    if (value instanceof Date) return tagged('Date', value.getTime());
    if (value instanceof RegExp) return tagged('RegExp', [value.source, value.flags]);
    if (value instanceof Uint8Array) return tagged('bytes', [...value]);
    if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) throw new TypeError('It is not plain data.');
    // Data that only looks tagged must come back as data, and never as code.
    return TAG in value ? tagged('object', Object.entries(value)) : value;
  }

  const makers: Record<string, (value: never) => unknown> = {
    bigint: BigInt,
    number: Number,
    undefined: () => undefined,
    Map: (entries: [unknown, unknown][]) => new Map(entries),
    Set: (members: unknown[]) => new Set(members),
    Date: (time: number) => new Date(time),
    RegExp: ([source, flags]: [string, string]) => new RegExp(source, flags),
    bytes: (bytes: number[]) => new Uint8Array(bytes),
    object: Object.fromEntries,
    function: (source: string) => {
      functions.add(source);
      // oxlint-disable-next-line no-eval -- this is QuickJS's own
      return globalThis.eval(`'use strict';(${source})`);
    },
  };
  const restored = (_key: string, part: Record<string, never> | null): unknown =>
    part?.[TAG] ? makers[part[TAG]]!(part.value!) : part;

  return {
    show: (value) => stringify(value, shown) ?? 'null',
    save: (value) => stringify(value, saved),
    restore: (text) => parse(text, text.includes(TAG) ? restored : undefined),
    allow: (source) => functions.add(source),
  };
}
