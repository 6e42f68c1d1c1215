const URL_FIELDS = 'href origin protocol username password host hostname port pathname search hash'.split(' ');

type QueryMethod = 'append' | 'delete' | 'set' | 'sort' | 'get' | 'getAll' | 'has' | 'toString' | 'entries';

/** What the worker's own classes work out for a program. Each is a pure function from JSON to JSON, so none is journaled. */
export const computations = {
  atob: (text: string): string => atob(text),
  btoa: (text: string): string => btoa(text),

  url({ url, base, change }: { url: string; base?: string; change?: [string, string] }): Record<string, string> {
    const parsed = new URL(url, base);
    if (change && URL_FIELDS.includes(change[0])) Reflect.set(parsed, ...change);
    return Object.fromEntries(URL_FIELDS.map((name) => [name, Reflect.get(parsed, name)]));
  },

  query(init: string | string[][], method: QueryMethod, args: string[]): { search: string; result: unknown } {
    const query = new URLSearchParams(init as string);
    const result: unknown = method === 'entries' ? [...query] : Reflect.apply(query[method], query, args);
    return { search: query.toString(), result };
  },

  /** Gives a character for each byte. */
  encode: (text: string): string =>
    Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''),

  encoding: (label: string): string => new TextDecoder(label).encoding,

  /** Takes the bytes as numbers with commas between them. */
  decode: (bytes: string, encoding: string, options: { fatal: boolean; ignoreBOM: boolean; stream: boolean }): string =>
    new TextDecoder(encoding, options).decode(new Uint8Array(JSON.parse(`[${bytes}]`) as number[]), options),
};

export type Computations = typeof computations;

/** Gives the JSON of `{ value }` or `{ error }`. */
export function compute(name: keyof Computations, args: unknown[]): string {
  try {
    return JSON.stringify({ value: Reflect.apply(computations[name], undefined, args) });
  } catch (error) {
    const { name: kind, message } = error as Error;
    return JSON.stringify({ error: { name: kind, message } });
  }
}
