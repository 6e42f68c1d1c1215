/**
 * The functions in this folder run inside QuickJS, which gets their source text. So they import only types, and use
 * nothing from outside themselves but their arguments and the language's own globals.
 */

import type { Computations } from '../worker/computations.js';

/** The only way out of QuickJS. A program cannot reach it, and all text that crosses it is JSON. */
export interface Bridge {
  /** Gives the call's index. */
  call: (path: string, args: string) => number;
  log: (line: string) => void;
  variable: (name: string) => string;
  context: () => string;
  compute: (name: keyof Computations, args: string) => string;
  /** Gives the source of `makeWebGlobals`, which only a program that uses one of them has to parse. */
  web: () => string;
  /** Gives the JavaScript of a `Compiled` function. */
  compile: (code: string) => string;
  /** Saves a variable, or with no value drops it. */
  keep: (name: string, value?: string) => void;
  complete: (result: string) => void;
  fail: (message: string, stack: string) => void;
}

export type Compute = <Name extends keyof Computations>(
  name: Name,
  ...args: Parameters<Computations[Name]>
) => ReturnType<Computations[Name]>;

/** Takes a reader for each top-level variable, and the source of the functions that are declared at the top level. */
export type Declare = (readers: Record<string, () => unknown>, functions: string[]) => void;

export type Compiled = (declare: Declare, input?: unknown) => Promise<unknown>;

export interface Codec {
  /** JSON for a reader: a Map is an object, a Set is a list and an Error has its message. */
  show: (value: unknown) => string;
  /** JSON from which `restore` makes an equal value. Throws if there is none. */
  save: (value: unknown) => string;
  restore: (text: string) => unknown;
  /** Lets `save` take the function with this source. Any other may need a scope that will be gone. */
  allow: (source: string) => void;
}

export interface Clock {
  now_ms: number;
}
