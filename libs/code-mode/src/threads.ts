import type { Order, SpawnWorker, Step, WorkerPort } from './protocol.js';

export class WorkerCrash extends Error {}

/** A worker, asked one thing at a time. */
export class Thread {
  readonly port: WorkerPort;
  /** True while the worker owes an answer, and for good once it has crashed. */
  busy = true;
  private waiter?: { resolve(text: string): void; reject(error: Error): void };
  private crash?: WorkerCrash;
  readonly ready = this.answer();

  constructor(spawn: SpawnWorker) {
    this.ready.catch(() => {});
    this.port = spawn({
      message: (text) => {
        this.busy = false;
        this.waiter?.resolve(text);
      },
      crash: (reason) => {
        this.busy = true;
        this.crash ??= new WorkerCrash(reason);
        this.waiter?.reject(this.crash);
      },
    });
  }

  /** Throws a `WorkerCrash` if the worker is gone. */
  async ask(order: Exclude<Order, { type: 'reset' }>): Promise<Step> {
    if (this.crash) throw this.crash;
    this.port.post(JSON.stringify(order));
    this.busy = true;
    return JSON.parse(await this.answer());
  }

  private answer(): Promise<string> {
    return new Promise((resolve, reject) => (this.waiter = { resolve, reject }));
  }
}

/** Gives each running program a worker to itself. Idle ones are kept for a while, with an engine made ahead. */
export class ThreadPool {
  private readonly idle = new Map<Thread, ReturnType<typeof setTimeout>>();
  private taken = 0;

  constructor(
    private readonly spawn: SpawnWorker,
    private readonly bounds: { max_programs: number; idle_ms: number },
  ) {}

  warm(): void {
    if (this.idle.size === 0) this.park(new Thread(this.spawn));
  }

  /** Gives nothing if too many programs are running. */
  take(): Thread | undefined {
    if (this.taken >= this.bounds.max_programs) return undefined;
    // The newest, so that the ones a burst left behind lapse.
    const thread = [...this.idle.keys()].at(-1) ?? new Thread(this.spawn);
    this.unpark(thread);
    thread.port.hold?.(true);
    this.taken++;
    return thread;
  }

  give(thread: Thread, reusable: boolean): void {
    this.taken--;
    if (thread.busy || !reusable) return thread.port.terminate();
    thread.port.post(JSON.stringify({ type: 'reset' } satisfies Order));
    this.park(thread);
  }

  clear(): void {
    for (const thread of this.idle.keys()) this.retire(thread);
  }

  private park(thread: Thread): void {
    thread.port.hold?.(false);
    const timer = setTimeout(() => this.retire(thread), this.bounds.idle_ms);
    // In a browser a timer is a number.
    timer.unref?.();
    this.idle.set(thread, timer);
  }

  private unpark(thread: Thread): void {
    clearTimeout(this.idle.get(thread));
    this.idle.delete(thread);
  }

  private retire(thread: Thread): void {
    this.unpark(thread);
    thread.port.terminate();
  }
}
