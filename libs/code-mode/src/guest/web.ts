import type { Compute } from './bridge.js';

type Fields = Record<string, string>;

/** The web's standard classes. They hold only text, and the worker's own classes do the work. */
export function makeWebGlobals(compute: Compute, random: () => number): Record<string, unknown> {
  const textOf = (value: unknown): string | undefined => (value === undefined ? value : String(value as string));
  const define = (holder: object, name: PropertyKey, value: unknown): unknown =>
    Object.defineProperty(holder, name, { value, writable: true, configurable: true });
  /** Where each URLSearchParams has its query: by itself, or in its URL. */
  const owners = new WeakMap<object, { search: string }>();

  class URLSearchParams {
    constructor(init: unknown = '') {
      const pairsOf = (given: object): string[][] =>
        Array.from(Symbol.iterator in given ? (given as unknown[][]) : Object.entries(given), (pair) =>
          Array.from(pair, String),
        );
      const given = typeof init === 'object' ? pairsOf(init ?? {}) : textOf(init)!;
      owners.set(this, { search: compute('query', given, 'toString', []).search });
    }

    get size(): number {
      return [...this.entries()].length;
    }

    entries(): IterableIterator<string[]> {
      return (compute('query', owners.get(this)!.search, 'entries', []).result as string[][]).values();
    }

    keys(): IterableIterator<unknown> {
      return Array.from(this.entries(), ([name]) => name).values();
    }

    values(): IterableIterator<unknown> {
      return Array.from(this.entries(), ([, value]) => value).values();
    }

    forEach(visit: (...args: unknown[]) => void, self?: unknown): void {
      for (const [name, value] of this.entries()) visit.call(self, value, name, this);
    }

    [Symbol.iterator](): IterableIterator<string[]> {
      return this.entries();
    }
  }
  const changing = ['append', 'delete', 'set', 'sort'] as const;
  for (const method of [...changing, 'get', 'getAll', 'has', 'toString'] as const) {
    define(URLSearchParams.prototype, method, function (this: object, ...args: unknown[]): unknown {
      const owner = owners.get(this)!;
      const { search, result } = compute('query', owner.search, method, args.map(String));
      if (changing.some((each) => each === method)) owner.search = search;
      return result;
    });
  }

  const fields = new WeakMap<object, Fields>();
  class URL {
    declare href: string;
    declare search: string;
    declare readonly searchParams: URLSearchParams;

    constructor(url: unknown, base?: unknown) {
      fields.set(this, compute('url', { url: String(url), base: textOf(base) }));
      define(this, 'searchParams', new URLSearchParams());
      owners.set(this.searchParams, this);
    }

    static parse(url: unknown, base?: unknown): URL | null {
      try {
        return new URL(url, base);
      } catch {
        return null;
      }
    }

    static canParse(url: unknown, base?: unknown): boolean {
      return URL.parse(url, base) !== null;
    }

    toString(): string {
      return this.href;
    }

    toJSON(): string {
      return this.href;
    }
  }
  for (const name of Object.keys(compute('url', { url: 'about:blank' }))) {
    Object.defineProperty(URL.prototype, name, {
      get(this: URL): unknown {
        return fields.get(this)![name];
      },
      set(this: URL, value: unknown): void {
        fields.set(this, compute('url', { url: this.href, change: [name, String(value)] }));
      },
    });
  }

  class TextEncoder {
    readonly encoding = 'utf-8';

    encode(text: unknown = ''): Uint8Array {
      const binary = compute('encode', String(text));
      const bytes = new Uint8Array(binary.length);
      for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
      return bytes;
    }
  }

  const bytesOf = (data: ArrayBuffer | ArrayBufferView): Uint8Array =>
    ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

  class TextDecoder {
    readonly encoding: string;
    readonly fatal: boolean;
    readonly ignoreBOM: boolean;
    /** The worker keeps nothing, so a stream is decoded from its start each time. */
    private streamed = { chunks: [] as string[], chars: 0 };

    constructor(label: unknown = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
      this.encoding = compute('encoding', String(label));
      this.fatal = fatal;
      this.ignoreBOM = ignoreBOM;
    }

    decode(data: ArrayBuffer | ArrayBufferView = new Uint8Array(), { stream = false } = {}): string {
      const { encoding, fatal, ignoreBOM, streamed } = this;
      const chunks = [...streamed.chunks, bytesOf(data).join()].filter(Boolean);
      this.streamed = { chunks: [], chars: 0 };
      const text = compute('decode', chunks.join(), encoding, { fatal, ignoreBOM, stream });
      if (stream) this.streamed = { chunks, chars: text.length };
      return text.slice(streamed.chars);
    }
  }

  const below = (bound: number): number => Math.floor(random() * bound);
  const crypto = {
    getRandomValues(view: ArrayBufferView): ArrayBufferView {
      if (!ArrayBuffer.isView(view)) throw new TypeError('getRandomValues takes a typed array, such as a Uint8Array.');
      bytesOf(view).forEach((_byte, at, bytes) => (bytes[at] = below(256)));
      return view;
    },
    randomUUID: (): string =>
      'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (digit) =>
        (digit === 'x' ? below(16) : 8 + below(4)).toString(16),
      ),
  };

  return { URL, URLSearchParams, TextEncoder, TextDecoder, crypto };
}
