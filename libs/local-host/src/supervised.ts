import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@harness/contracts';
import { loggedFailure } from './child.js';
import type { LogFile } from './log-file.js';

/** A process that lived this long was not crashing in a loop, and is restarted with no delay. */
const STEADY_MS = 10_000;
const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 10_000;
const DEATHS_THAT_FAIL_A_START = 3;

export interface Program {
  name: string;
  log: LogFile;
  launch(): Promise<ChildProcess>;
  /** What it writes to standard error once it serves. Without this, it counts as ready when it is launched. */
  ready_text?: string;
  stop_signal: NodeJS.Signals;
  /** How long it may take to stop before it is killed. */
  stop_timeout_ms: number;
}

/** Keeps one program running until `stop`. */
export class Supervised {
  /** Resolves when the program first serves. */
  readonly ready: Promise<void>;
  /** Rejects when it cannot be launched or keeps dying. Restarts go on, so only a start needs to watch this. */
  readonly failed: Promise<never>;

  private child?: ChildProcess;
  private readonly stopping = new AbortController();
  private readonly ended: Promise<void>;
  private markReady!: () => void;
  private markFailed!: (error: unknown) => void;

  constructor(
    readonly program: Program,
    private readonly onChange?: () => void,
  ) {
    this.ready = new Promise((resolve) => (this.markReady = resolve));
    this.failed = new Promise((_, reject) => (this.markFailed = reject));
    this.failed.catch(() => undefined);
    this.ended = this.keepRunning();
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Resolves once the process is gone. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.child?.kill(this.program.stop_signal);
    const deadline = setTimeout(() => this.child?.kill('SIGKILL'), this.program.stop_timeout_ms);
    await this.ended;
    clearTimeout(deadline);
  }

  private async keepRunning(): Promise<void> {
    const { name, log } = this.program;
    const { signal } = this.stopping;
    let deaths = 0;
    while (!signal.aborted) {
      const began_ms = performance.now();
      await this.runOnce().catch((error: unknown) => {
        log.note(`could not start ${name}: ${messageOf(error)}`);
        this.markFailed(error);
      });
      deaths = performance.now() - began_ms < STEADY_MS ? deaths + 1 : 1;
      if (deaths === DEATHS_THAT_FAIL_A_START) this.markFailed(loggedFailure(`${name} keeps exiting.`, log));
      const delay_ms = deaths === 1 ? 0 : Math.min(FIRST_DELAY_MS * 2 ** (deaths - 2), MAX_DELAY_MS);
      await sleep(delay_ms, undefined, { signal }).catch(() => undefined);
    }
  }

  private async runOnce(): Promise<void> {
    const { name, log, ready_text } = this.program;
    const child = await this.program.launch();
    this.child = child;
    this.onChange?.();
    if (this.stopping.signal.aborted) child.kill(this.program.stop_signal);
    if (ready_text) child.stderr?.on('data', (chunk: Buffer) => chunk.includes(ready_text) && this.markReady());
    else this.markReady();

    await once(child, 'exit');
    log.note(`${name} ended with ${child.signalCode ?? `code ${child.exitCode}`}`);
    this.child = undefined;
    this.onChange?.();
  }
}
