import { ProgramRun } from './program-run.js';
import { defaultLimits, type ProgramFailure, type ProgramOutcome, type ProgramRequest } from './program.js';
import type { SpawnWorker } from './protocol.js';
import { ThreadPool } from './threads.js';

export interface EngineOptions {
  /** How many programs may run at once. One more fails with `limit`. */
  max_programs?: number;
  /** How long an unused worker is kept. */
  idle_ms?: number;
}

/** Runs programs on any kind of worker. It starts none until it is used, and idle ones keep no process alive. */
export class PortableEngine {
  private readonly pool: ThreadPool;
  private readonly running = new Set<AbortController>();

  constructor(spawn: SpawnWorker, { max_programs = 64, idle_ms = 30_000 }: EngineOptions = {}) {
    this.pool = new ThreadPool(spawn, { max_programs, idle_ms });
  }

  /** Gets a worker ready for a program that is likely to come, such as while a model writes it. */
  warm(): void {
    this.pool.warm();
  }

  /** Whatever the program does is an outcome. This throws only what the host's `record` threw. */
  async run(request: ProgramRequest): Promise<ProgramOutcome> {
    const limits = { ...defaultLimits, ...request.limits };
    if (request.code.length > limits.code_chars) {
      return refused(`A program may have ${limits.code_chars} characters. Split it into several.`);
    }
    const thread = this.pool.take();
    if (!thread) return refused('Too many programs are running. Try again when one has ended.');
    const canceller = new AbortController();
    const cancel = (): void => canceller.abort();
    if (request.signal?.aborted) cancel();
    request.signal?.addEventListener('abort', cancel);
    this.running.add(canceller);
    try {
      return await new ProgramRun(thread, request, limits).run(canceller.signal);
    } finally {
      request.signal?.removeEventListener('abort', cancel);
      this.pool.give(thread, this.running.delete(canceller));
    }
  }

  /** Cancels the running programs and ends every worker. */
  close(): void {
    for (const canceller of this.running) canceller.abort();
    this.running.clear();
    this.pool.clear();
  }
}

function refused(message: string): ProgramOutcome {
  const error: ProgramFailure = { code: 'limit', message };
  return { status: 'failed', error, logs: [], unfinished: [] };
}
