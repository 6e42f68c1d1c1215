import type { CallOutcome } from '../journal.js';
import type { installBuiltins, installCatalogue, Invoke } from './api.js';
import type { Bridge, Codec, Compiled, Compute } from './bridge.js';
import type { makeDeterministic } from './determinism.js';
import type { makeWebGlobals } from './web.js';

export interface GuestParts {
  makeCodec: () => Codec;
  makeDeterministic: typeof makeDeterministic;
  installBuiltins: typeof installBuiltins;
  installCatalogue: typeof installCatalogue;
}

export interface GuestSetup {
  paths: string[];
  variables: string[];
  seed: [number, number, number, number];
  at_ms: number;
}

export interface Guest {
  /** Takes a `GuestSetup`. */
  start(setup: string, program: Compiled): void;
  /** Takes a `DeliverOrder`. */
  deliver(order: string): void;
}

export function guestMain(bridge: Bridge, parts: GuestParts): Guest {
  const { stringify, parse } = JSON;
  const globals = globalThis as Record<string, unknown>;
  const codec = parts.makeCodec();
  const clock = { now_ms: 0 };
  const waiting = new Map<number, (outcome: CallOutcome) => void>();
  /** The variables that this program declared or used. The others stay as they were, and are never parsed. */
  const readers = new Map<string, () => unknown>();

  const invoke: Invoke = (path, args) => {
    // Made now, while the stack still holds the line of the call.
    const error = new Error();
    return new Promise((resolve, reject) => {
      waiting.set(bridge.call(stringify(path), codec.show(args)), (outcome) =>
        outcome.status === 'ok' ? resolve(outcome.value) : reject(Object.assign(error, outcome.error)),
      );
    });
  };
  const compute: Compute = (name, ...args) => {
    const { value, error } = parse(bridge.compute(name, stringify(args)));
    if (error) throw Object.assign(error.name === 'TypeError' ? new TypeError() : new Error(), error);
    return value;
  };
  parts.installBuiltins(bridge, codec, clock, invoke, compute);

  function defineLazily(name: string, load: () => unknown, used?: () => void): void {
    const set = (value: unknown): unknown => {
      Object.defineProperty(globals, name, { value, writable: true });
      used?.();
      return value;
    };
    Object.defineProperty(globals, name, { configurable: true, enumerable: true, get: () => set(load()), set });
  }

  /** A connector or a kept variable with one of these names comes first. */
  function offerWebGlobals(): void {
    // Taken now, before the program can put its own in their place.
    // oxlint-disable-next-line no-eval -- this is QuickJS's own
    const [evaluate, random] = [globalThis.eval, Math.random];
    let made: Record<string, unknown> | undefined;
    const make = (): Record<string, unknown> =>
      (evaluate(parse(bridge.web())) as typeof makeWebGlobals)(compute, random);
    for (const name of ['URL', 'URLSearchParams', 'TextEncoder', 'TextDecoder', 'crypto']) {
      if (!Object.hasOwn(globals, name)) defineLazily(name, () => (made ??= make())[name]);
    }
  }

  function keepVariables(reserved: Set<string>): void {
    for (const [name, read] of readers) {
      let value: unknown;
      try {
        value = read();
      } catch {
        continue; // The program ended before this declaration.
      }
      try {
        bridge.keep(stringify(name), reserved.has(name) ? undefined : codec.save(value));
      } catch {
        bridge.keep(stringify(name));
      }
    }
  }

  function messageOf(error: unknown): string {
    if (!(error instanceof Error)) return `Uncaught ${codec.show(error)}`;
    return `${error.name}${'code' in error ? ` (${String(error.code)})` : ''}: ${error.message}`;
  }

  async function run(program: Compiled, reserved: Set<string>): Promise<void> {
    try {
      const result = codec.show(
        await program((declared, functions) => {
          for (const [name, read] of Object.entries(declared)) readers.set(name, read);
          functions.forEach(codec.allow);
        }),
      );
      keepVariables(reserved);
      bridge.complete(result);
    } catch (error) {
      keepVariables(reserved);
      bridge.fail(stringify(messageOf(error)), stringify(String((error as Error | null)?.stack)));
    }
  }

  return {
    start(text, program) {
      const setup = parse(text) as GuestSetup;
      clock.now_ms = setup.at_ms;
      parts.makeDeterministic(clock, setup.seed);
      parts.installCatalogue(setup.paths, invoke);
      defineLazily('context', () => parse(bridge.context()));
      const reserved = new Set(Object.getOwnPropertyNames(globals));
      for (const name of setup.variables.filter((each) => !reserved.has(each))) {
        const load = (): unknown => codec.restore(bridge.variable(stringify(name)));
        defineLazily(name, load, () => readers.has(name) || readers.set(name, () => globals[name]));
      }
      offerWebGlobals();
      void run(program, reserved);
    },
    deliver(text) {
      const { index, outcome, at_ms } = parse(text);
      clock.now_ms = at_ms;
      waiting.get(index)?.(outcome);
      waiting.delete(index);
    },
  };
}
