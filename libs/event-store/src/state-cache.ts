import { LRUCache } from 'lru-cache';
import type { Reader, Versioned } from './aggregate.js';
import type { EventStore } from './event-store.js';

const MAX_STREAMS = 2000;

/** The last known state of recent streams. It may be behind, which a commit's version check then shows. */
export class StateCache {
  private readonly known = new LRUCache<string, Versioned>({ max: MAX_STREAMS });

  constructor(private readonly store: EventStore) {}

  async load<State>(aggregate: Reader<State>, stream: string, catchUp: boolean): Promise<Versioned<State>> {
    const cached = this.known.get(stream);
    if (cached && !catchUp && !aggregate.shared) return cached as Versioned<State>;

    const start = cached ?? (aggregate.long ? await this.store.readSnapshot(stream) : undefined);
    let { state, version } = (start ?? { state: aggregate.initial, version: 0 }) as Versioned<State>;
    for (const event of await this.store.readStream(stream, version)) {
      state = aggregate.evolve(state, event as never, event.time.getTime());
      version = event.version;
    }
    this.remember(stream, { state, version });
    return { state, version };
  }

  remember(stream: string, latest: Versioned): void {
    if (latest.version >= (this.known.get(stream)?.version ?? 0)) this.known.set(stream, latest);
  }
}
