import type { JournalEntry } from '@harness/code-mode';
import type { ToolCallItem } from '@harness/contracts';
import type { Aggregate, Dispatcher, EventStore, EventsOf, Job } from '@harness/event-store';
import type { JournalEvent } from '../runs/journal.aggregate.js';
import type { RunRecord } from '../runs/run-record.js';
import { conversations, type Conversation, type ConversationEvent } from './conversation.aggregate.js';

/** What the host keeps of a call beside the engine's journal. */
export interface CallNote {
  /** Its item, without the parts that the journal has or that may be large. */
  item?: ToolCallItem;
  /** For its tool's inverse. */
  undo?: unknown;
  rolled_back?: boolean;
}

export interface ProgramLog {
  journal: JournalEntry[];
  /** By the call's index. */
  notes: Record<number, CallNote>;
}

type ProgramEvent = EventsOf<{ 'program.journaled': ProgramLog }>;

/** A stream for each program, whose state only counts its events: they are read whole, and only to replay or undo. */
const programs: Aggregate<number, ProgramEvent, ProgramEvent> = {
  name: 'program',
  initial: 0,
  decide: (event) => [event],
  evolve: (count) => count + 1,
};

export function programId(session: string, number: number): string {
  return `${session}-${number}`;
}

/** Changes whenever a session's native agent has come further. */
export async function progressMark(dispatcher: Dispatcher, session: string): Promise<string> {
  const { events, program } = await dispatcher.read(conversations, session);
  return `${events}.${await dispatcher.read(programs, programId(session, program?.number ?? 0))}`;
}

/** A native agent's conversation, variables and journals. Each write is fenced by the run's epoch. */
export class Memory {
  private constructor(
    private readonly record: RunRecord,
    private readonly store: EventStore,
    public conversation: Conversation,
  ) {}

  static async open(record: RunRecord, dispatcher: Dispatcher, store: EventStore): Promise<Memory> {
    return new Memory(record, store, await dispatcher.read(conversations, record.claimed.session));
  }

  /** One commit holds the events and the items. With a `condition`, nothing is stored unless it gives true. */
  async remember(events: ConversationEvent[], items: JournalEvent[] = [], condition?: Job<boolean>): Promise<void> {
    const { session } = this.record.claimed;
    this.conversation = await this.record.commit(async (work) => {
      if (!condition || (await condition(work))) {
        for (const event of events) await work.decide(conversations, session, event);
      }
      return work.read(conversations, session);
    }, items);
  }

  async append(program: number, data: ProgramLog, items: JournalEvent[] = []): Promise<void> {
    const id = programId(this.record.claimed.session, program);
    await this.record.commit((work) => work.decide(programs, id, { type: 'program.journaled', data }), items);
  }

  async logOf(program: number): Promise<ProgramLog> {
    const events = await this.store.readStream(
      `${programs.name}-${programId(this.record.claimed.session, program)}`,
      0,
    );
    const parts = events.map(({ data }) => data as unknown as ProgramLog);
    const notes: ProgramLog['notes'] = {};
    for (const [index, note] of parts.flatMap((part) => Object.entries(part.notes))) {
      notes[Number(index)] = { ...notes[Number(index)], ...note };
    }
    return { journal: parts.flatMap(({ journal }) => journal), notes };
  }
}
