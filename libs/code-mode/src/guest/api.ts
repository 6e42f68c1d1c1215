import type { Bridge, Clock, Codec, Compiled, Compute } from './bridge.js';

export type Invoke = (path: string, args: unknown[]) => Promise<unknown>;

/** Defines the globals that do not depend on the catalogue. */
export function installBuiltins(bridge: Bridge, codec: Codec, clock: Clock, invoke: Invoke, compute: Compute): void {
  const { stringify, parse } = JSON;
  const text = (value: unknown): string => {
    if (value instanceof Error) return value.toString();
    if (typeof value !== 'object') return String(value as string);
    try {
      return codec.show(value);
    } catch (error) {
      return `[${String(error)}]`;
    }
  };
  const logger =
    (prefix: string) =>
    (...values: unknown[]): void =>
      bridge.log(stringify(prefix + values.map(text).join(' ')));
  const log = logger('');
  const timers = new Set<number>();
  let timerCount = 0;

  Object.assign(globalThis, {
    console: { log, info: log, debug: log, table: log, dir: log, warn: logger('[warn] '), error: logger('[error] ') },
    atob: (value: unknown) => compute('atob', String(value)),
    btoa: (value: unknown) => compute('btoa', String(value)),
    structuredClone: (value: unknown) => codec.restore(codec.save(value)),
    setTimeout: (callback: (...args: unknown[]) => void, delay_ms: unknown, ...args: unknown[]) => {
      const id = ++timerCount;
      timers.add(id);
      const until_ms = clock.now_ms + (Number(delay_ms) || 0);
      void invoke('codemode.sleep', [until_ms]).then(() => timers.delete(id) && callback(...args));
      return id;
    },
    clearTimeout: (id: number) => void timers.delete(id),
    codemode: {
      search: (...args: unknown[]) => invoke('codemode.search', args),
      describe: (...args: unknown[]) => invoke('codemode.describe', args),
      run: async (name: unknown, input: unknown) => {
        const source = parse(bridge.compile(stringify(await invoke('codemode.run', [name]))));
        // oxlint-disable-next-line no-eval -- this is QuickJS's own
        return (globalThis.eval(source) as Compiled)(() => {}, input);
      },
    },
  });
}

/** Defines a function for each path. A method that does not exist is called too, so that the host can name near ones. */
export function installCatalogue(paths: string[], invoke: Invoke): void {
  type Holder = Record<string, unknown>;
  const method =
    (path: string) =>
    (...args: unknown[]): Promise<unknown> =>
      invoke(path, args);
  const namespace = (path: string): Holder =>
    new Proxy<Holder>(
      {},
      {
        get: (target, key) =>
          typeof key === 'symbol' || key in target || key === 'then' || key === 'toJSON'
            ? Reflect.get(target, key)
            : method(`${path}.${key}`),
      },
    );
  const define = (holder: Holder, key: string, value: unknown): unknown =>
    Object.defineProperty(holder, key, { value, enumerable: true, configurable: true, writable: true });

  // In sorted order a function is defined before any path that goes through it.
  for (const path of paths) {
    const parts = path.split('.');
    const last = parts.pop()!;
    let holder = globalThis as Holder;
    for (const [depth, part] of parts.entries()) {
      if (!Object.hasOwn(holder, part)) define(holder, part, namespace(parts.slice(0, depth + 1).join('.')));
      holder = holder[part] as Holder;
    }
    define(holder, last, method(path));
  }
}
