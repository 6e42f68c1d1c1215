import variant from '@jitl/quickjs-wasmfile-release-sync';
// @ts-expect-error The build turns this file into its bytes.
import wasmBytes from '@jitl/quickjs-wasmfile-release-sync/wasm';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { installBuiltins, installCatalogue } from '../guest/api.js';
import type { Bridge } from '../guest/bridge.js';
import { makeCodec } from '../guest/codec.js';
import { makeDeterministic } from '../guest/determinism.js';
import { guestMain, type Guest, type GuestParts } from '../guest/main.js';

/** Node's types leave this global out. */
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 256;
/** Small enough that QuickJS notices deep recursion before the thread's own stack runs out. */
const STACK_BYTES = 256 * 1024;
const BRIDGE = ['call', 'log', 'variable', 'context', 'compute', 'web', 'compile', 'keep', 'complete', 'fail'] as const;

const parts: GuestParts = { makeCodec, makeDeterministic, installBuiltins, installCatalogue };
const partsSource = Object.entries(parts).map(([name, part]) => `${name}:${String(part)}`);
const guestSource = `'use strict';(bridge)=>(${String(guestMain)})(bridge,{${partsSource.join()}})`;
const wasmModule = WebAssembly.compile(wasmBytes);

/** One program's QuickJS, in a WebAssembly memory of its own. It is never disposed of, only dropped whole. */
export class Machine {
  bridge?: Bridge;
  shouldStop = (): boolean => false;
  private readonly guest: QuickJSHandle;

  private constructor(
    private readonly vm: QuickJSContext,
    readonly memory: { limit_bytes: number; exhausted: boolean },
  ) {
    vm.runtime.setMaxStackSize(STACK_BYTES);
    vm.runtime.setInterruptHandler(() => this.shouldStop());
    const bridge = vm.newObject();
    for (const name of BRIDGE) {
      const forward = (...handles: QuickJSHandle[]): QuickJSHandle | undefined => {
        const args = handles.map((handle) => (vm.typeof(handle) === 'string' ? vm.getString(handle) : undefined));
        const answer: unknown = Reflect.apply(this.bridge![name], undefined, args);
        if (typeof answer === 'string') return vm.newString(answer);
        return typeof answer === 'number' ? vm.newNumber(answer) : undefined;
      };
      vm.setProp(bridge, name, vm.newFunction(name, forward));
    }
    this.guest = vm.callFunction(this.evaluate(guestSource, 'engine'), vm.undefined, bridge).unwrap();
  }

  static async create(limit_bytes: number): Promise<Machine> {
    const memory = { limit_bytes, exhausted: false };
    const maximum = Math.max(INITIAL_PAGES, Math.floor(limit_bytes / PAGE_BYTES));
    const wasmMemory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum });
    const grow = wasmMemory.grow.bind(wasmMemory);
    // The allocator asks for less after a refusal, so only its last try tells whether memory ran out.
    wasmMemory.grow = (pages: number): number => {
      memory.exhausted = true;
      const before = grow(pages);
      memory.exhausted = false;
      return before;
    };
    const quickjs = await newQuickJSWASMModuleFromVariant(
      newVariant(variant, { wasmModule: await wasmModule, wasmMemory }),
    );
    return new Machine(quickjs.newContext(), memory);
  }

  evaluate(source: string, file: string): QuickJSHandle {
    return this.vm.evalCode(source, file, { type: 'global' }).unwrap();
  }

  /** Calls the guest, and runs the program until all that is left of it waits for a call. */
  enter(method: keyof Guest, text: string, ...more: QuickJSHandle[]): void {
    this.vm.newString(text).consume((handle) =>
      this.vm
        .callMethod(this.guest, method, [handle, ...more])
        .unwrap()
        .dispose(),
    );
    while (this.vm.runtime.hasPendingJob() && !this.shouldStop()) this.vm.runtime.executePendingJobs(64).unwrap();
  }
}
