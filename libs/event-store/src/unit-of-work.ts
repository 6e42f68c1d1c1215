import { HarnessError, type Reaction, type Reply } from '@harness/contracts';
import type { Aggregate, DomainEvent, Reader, Versioned } from './aggregate.js';
import { row, type Commit, type NewEvent, type Row } from './commit.js';
import type { StateCache } from './state-cache.js';
import { snapshots } from './tables.js';

const SNAPSHOT_EVERY = 100;

/** What a job can do. Nothing takes effect until the commit, and only if no stream that it read has changed. */
export interface Work {
  readonly now_ms: number;
  read<State>(aggregate: Reader<State>, id: string): Promise<State>;
  /** Like `read`, for a shared stream that has seldom changed since the last job: it saves a query unless it has. */
  recall<State>(aggregate: Reader<State>, id: string): Promise<State>;
  decide<State, Command, Event extends DomainEvent>(
    aggregate: Aggregate<State, Command, Event>,
    id: string,
    command: NoInfer<Command>,
  ): Promise<{ state: State; events: Event[] }>;
  send(reaction: Reaction): void;
}

/** A job may be run several times, so it has no effect but through `work`. */
export type Job<Value> = (work: Work) => Promise<Value>;

export class UnitOfWork implements Work {
  readonly now_ms = Date.now();
  private readonly loaded = new Map<string, Versioned>();
  private changed = new Map<string, Versioned & { rows(): Row[] }>();
  private readonly events: NewEvent[] = [];
  private readonly reactions: Reaction[] = [];

  constructor(
    private readonly cache: StateCache,
    private readonly catchUp: boolean,
  ) {}

  async read<State>(aggregate: Reader<State>, id: string): Promise<State> {
    return (await this.current(aggregate, `${aggregate.name}-${id}`)).state;
  }

  recall<State>(aggregate: Reader<State>, id: string): Promise<State> {
    return this.read({ ...aggregate, shared: false }, id);
  }

  async decide<State, Command, Event extends DomainEvent>(
    aggregate: Aggregate<State, Command, Event>,
    id: string,
    command: Command,
  ): Promise<{ state: State; events: Event[] }> {
    const stream = `${aggregate.name}-${id}`;
    let { state, version } = await this.current<State>(aggregate, stream);
    const events = aggregate.decide(command, state, this.now_ms);
    for (const event of events) {
      state = aggregate.evolve(state, event, this.now_ms);
      const { root, lane } = aggregate.place?.(state) ?? { root: stream, lane: '' };
      this.events.push({ ...event, stream, version: ++version, timeline: root, lane, time_ms: this.now_ms });
      for (const reaction of aggregate.react?.(state, event) ?? []) this.send(reaction);
    }
    const rows = (): Row[] => {
      const from = this.loaded.get(stream)?.version ?? 0;
      const due = aggregate.long && Math.floor(from / SNAPSHOT_EVERY) < Math.floor(version / SNAPSHOT_EVERY);
      return [...(aggregate.project?.(state, id) ?? []), ...(due ? [row(snapshots, stream, { state, version })] : [])];
    };
    if (events.length > 0) this.changed.set(stream, { state, version, rows });
    return { state, events };
  }

  send(reaction: Reaction): void {
    const json = JSON.stringify(reaction);
    if (!this.reactions.some((other) => JSON.stringify(other) === json)) this.reactions.push(reaction);
  }

  /** Runs one job. One that throws leaves no writes behind, and a `HarnessError` becomes its reply. */
  async attempt<Value>(job: Job<Value>): Promise<Reply<Value>> {
    const before = { changed: new Map(this.changed), events: this.events.length, reactions: this.reactions.length };
    try {
      return { value: await job(this) };
    } catch (error) {
      this.changed = before.changed;
      this.events.length = before.events;
      this.reactions.length = before.reactions;
      if (error instanceof HarnessError && error.code !== 'unavailable') return { failure: error.toJSON() };
      throw error;
    }
  }

  toCommit(): Commit {
    return {
      expects: [...this.loaded].map(([stream, { version }]) => ({ stream, version })),
      events: this.events,
      rows: [...this.changed.values()].flatMap((change) => change.rows()),
      reactions: this.reactions,
    };
  }

  committed(): void {
    for (const [stream, { state, version }] of this.changed) this.cache.remember(stream, { state, version });
  }

  private async current<State>(aggregate: Reader<State>, stream: string): Promise<Versioned<State>> {
    const known = this.changed.get(stream) ?? this.loaded.get(stream);
    if (known) return known as Versioned<State>;
    const loaded = await this.cache.load(aggregate, stream, this.catchUp);
    this.loaded.set(stream, loaded);
    return loaded;
  }
}
