import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError, unwrap, type Reply, type RequestKey } from '@harness/contracts';
import type { Reader } from './aggregate.js';
import type { EventStore } from './event-store.js';
import { StateCache } from './state-cache.js';
import { UnitOfWork, type Job } from './unit-of-work.js';

const MAX_BATCH = 64;
const MAX_WAITING = 10_000;
const MAX_ATTEMPTS = 100;

interface Waiting {
  job: Job<unknown>;
  request?: RequestKey;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/** Runs jobs against the current state and commits what they decide, trying again when another writer came first. */
export class Dispatcher {
  private readonly cache: StateCache;
  private readonly queues = new Map<string, Waiting[]>();

  constructor(private readonly store: EventStore) {
    this.cache = new StateCache(store);
  }

  /**
   * Jobs with one `key` run in order, and those that wait together share a commit; give jobs that touch the same
   * streams the same key. With a `request`, the reply or the refusal is saved, and a repeat gets it and does nothing.
   */
  async run<Value>(key: string, job: Job<Value>, request?: RequestKey): Promise<Value> {
    const queue = this.queues.get(key);
    if (queue && queue.length >= MAX_WAITING)
      throw new HarnessError('queue_full', 'The host is overloaded. Try again.');
    const reply = await new Promise<Reply>((resolve, reject) => {
      const entry = { job, request, resolve, reject };
      if (queue) queue.push(entry);
      else void this.drain(key, [entry]);
    });
    return unwrap(reply as Reply<Value>);
  }

  /** A stream's state as it is now. */
  async read<State>(aggregate: Reader<State>, id: string): Promise<State> {
    return (await this.cache.load(aggregate, `${aggregate.name}-${id}`, true)).state;
  }

  private async drain(key: string, queue: Waiting[]): Promise<void> {
    this.queues.set(key, queue);
    while (queue.length > 0) {
      const batch = takeBatch(queue);
      await this.settle(batch).catch((error: unknown) => batch.forEach((entry) => entry.reject(error)));
    }
    this.queues.delete(key);
  }

  private async settle(batch: Waiting[]): Promise<void> {
    const open = new Set(batch);
    for (let attempt = 0; attempt < MAX_ATTEMPTS && open.size > 0; attempt++) {
      if (attempt > 1) await sleep(Math.random() * attempt);
      const work = new UnitOfWork(this.cache, attempt > 0);
      const replies = new Map<Waiting, Reply>();
      for (const entry of open) {
        try {
          replies.set(entry, await work.attempt(entry.job));
        } catch (error) {
          open.delete(entry);
          entry.reject(error);
        }
      }
      const receipts = [...replies].flatMap(([{ request }, reply]) => (request ? { ...request, reply } : []));
      const result = await this.store.commit({ ...work.toCommit(), receipts });
      if (result === 'committed') {
        work.committed();
        return replies.forEach((reply, entry) => entry.resolve(reply));
      }
      if (result === 'duplicate') await this.answerRepeats(open);
    }
    if (open.size > 0)
      throw new HarnessError('unavailable', 'Other writers kept changing the same streams. Try again.');
  }

  private async answerRepeats(open: Set<Waiting>): Promise<void> {
    for (const entry of open) {
      const saved = entry.request && (await this.store.savedReply(entry.request));
      if (!saved) continue;
      open.delete(entry);
      entry.resolve(saved);
    }
  }
}

/** Stops before a repeated request id, so that the repeat finds the first one's receipt. */
function takeBatch(queue: Waiting[]): Waiting[] {
  const ids = new Set<string>();
  const end = queue.findIndex(({ request }, index) => {
    if (index === MAX_BATCH || (request && ids.has(request.id))) return true;
    if (request) ids.add(request.id);
    return false;
  });
  return queue.splice(0, end === -1 ? queue.length : end);
}
