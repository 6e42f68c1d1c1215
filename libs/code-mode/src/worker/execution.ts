import type { Json } from '../catalogue.js';
import type { Bridge } from '../guest/bridge.js';
import type { GuestSetup } from '../guest/main.js';
import { makeWebGlobals } from '../guest/web.js';
import { cpuFailure, type ProgramFailure } from '../program.js';
import type { StartOrder, Step } from '../protocol.js';
import { CodeError, compile } from './compile.js';
import { compute } from './computations.js';
import type { Machine } from './machine.js';
import { Output } from './output.js';

const FILE = 'program.ts';
const MESSAGE_CHARS = 4_000;
const QUOTED_CHARS = 200;

/** One run of a program, as its worker sees it. */
export class Execution {
  private readonly output: Output;
  private calls: Step['calls'] = [];
  private ending: Step['ending'];
  private readonly used = { cpu_ms: 0, calls: 0, input_chars: 0 };
  private deadline_ms = 0;

  constructor(
    private readonly machine: Machine,
    private readonly order: StartOrder,
  ) {
    this.output = new Output(order.limits, order.variables);
    machine.bridge = this.bridge();
    machine.shouldStop = () => this.checkLimits();
  }

  start(): Step {
    const { code, paths, variables, seed, at_ms } = this.order;
    const setup: GuestSetup = { paths: paths.sort(), variables: Object.keys(variables), seed: seedWords(seed), at_ms };
    return this.step(() =>
      this.machine.enter('start', JSON.stringify(setup), this.machine.evaluate(compile(code), FILE)),
    );
  }

  deliver(order: string): Step {
    return this.step(() => this.machine.enter('deliver', order));
  }

  private step(work: () => void): Step {
    const began_ms = performance.now();
    this.deadline_ms = began_ms + this.order.limits.cpu_ms - this.used.cpu_ms;
    try {
      work();
      this.checkLimits();
    } catch (error) {
      if (error instanceof CodeError) this.fail('syntax', String(error), error.line);
      else if (!this.checkLimits()) this.fail('crashed', `The program broke its engine: ${String(error)}`);
    }
    this.used.cpu_ms += performance.now() - began_ms;
    return { calls: this.calls.splice(0), logs: this.output.takeLogs(), cpu_ms: this.used.cpu_ms, ending: this.ending };
  }

  /** Says whether the program is over. */
  private checkLimits(): boolean {
    const { limits } = this.order;
    if (this.machine.memory.exhausted) {
      this.fail(
        'memory',
        `The program needed more than ${limits.memory_bytes / 2 ** 20} MiB of memory. Hold less data at once.`,
      );
    } else if (performance.now() > this.deadline_ms) this.ending ??= { status: 'failed', error: cpuFailure(limits) };
    return this.ending !== undefined;
  }

  private fail(code: ProgramFailure['code'], text: string, line?: number): void {
    if (this.ending) return;
    const quoted = line && this.order.code.split('\n')[line - 1]?.trim().slice(0, QUOTED_CHARS);
    const message = text.slice(0, MESSAGE_CHARS) + (line ? `\n  at line ${line}: ${quoted ?? ''}` : '');
    const variables = code === 'thrown' ? this.output.variables() : undefined;
    this.ending = { status: 'failed', error: { code, message, line }, variables };
  }

  private call(path: string, args: string): number {
    const { limits } = this.order;
    this.used.input_chars += args.length + path.length;
    if (args.length > limits.call_chars) {
      throw new RangeError(`A call's input may have ${limits.call_chars} characters. Send it in parts.`);
    }
    if (this.used.calls >= limits.calls) {
      this.fail('limit', `The program made more than ${limits.calls} calls. Split the work over several programs.`);
    } else if (this.used.input_chars > limits.journal_chars) {
      this.fail('limit', `The program's calls took more than ${limits.journal_chars} characters. Send less.`);
    }
    if (!this.checkLimits()) this.calls.push({ path, args: Array.from<Json>(JSON.parse(args)) });
    return this.used.calls++;
  }

  private bridge(): Bridge {
    const { parse, stringify } = JSON;
    return {
      call: (path, args) => this.call(parse(path), args),
      log: (line) => this.output.log(parse(line)),
      variable: (name) => stringify(this.order.variables[parse(name)]),
      context: () => stringify(this.order.context),
      compute: (name, args) => compute(name, Array.from(parse(args))),
      web: () => stringify(`'use strict';(${String(makeWebGlobals)})`),
      compile: (code) => stringify(compile(parse(code), 'input')),
      keep: (name, value) => this.output.keep(parse(name), value),
      complete: (result) => {
        if (!this.checkLimits()) this.ending = { status: 'completed', ...this.output.result(result) };
      },
      fail: (message, stack) => {
        const line = new RegExp(`${FILE}:(\\d+)`).exec(stack)?.[1];
        if (!this.checkLimits()) this.fail('thrown', parse(message), line ? Number(line) : undefined);
      },
    };
  }
}

function seedWords(seed: string): GuestSetup['seed'] {
  let hash = 0x811c9dc5;
  const word = (): number => {
    for (const char of `${seed}.`) hash = Math.imul(hash ^ (hash >>> 15) ^ char.codePointAt(0)!, 0x2c1b3c6d);
    return hash;
  };
  return [word(), word(), word(), word()];
}
