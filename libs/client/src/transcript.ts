import type { Approval, Delta, Item, SessionFrame, StoryEvent, StoryEvents, TextItem } from '@harness/contracts';
import { lanesUnder, MAIN_LANE, type ToolCallItem } from '@harness/contracts';

type Content =
  | { kind: 'prompt'; turn: string; text: string }
  /** `added` is the end of `text` that the last delta brought. Slicing it off would copy the whole text each time. */
  | { kind: TextItem['kind']; turn: string; text: string; complete: boolean; added?: string }
  | ({ turn: string } & Omit<ToolCallItem, 'id'>)
  | { kind: 'progress'; text: string }
  | { kind: 'approval'; approval: Approval }
  | ({ kind: 'proposal' } & StoryEvents['proposal.made'])
  | { kind: 'proposal_outcome'; digest: string; outcome: 'applied' | 'rejected' | 'reverted' }
  | ({ kind: 'turn_end' } & StoryEvents['turn.ended']);

/** One thing to show. An entry never changes: a new one with the same key takes its place. */
export type Entry = Content & { key: string; lane: string };

const OUTCOMES = {
  'proposal.applied': 'applied',
  'proposal.rejected': 'rejected',
  'proposal.reverted': 'reverted',
} as const;

function itemKey(lane: string, turn: string, id: string): string {
  return JSON.stringify([lane, turn, id]);
}

/** A session's story, folded from its frames. A frame costs the same however long the story is. */
export class Transcript {
  /** By key, in the order in which they began. */
  readonly entries = new Map<string, Entry>();
  /** The approvals that wait, by id, oldest first. */
  readonly pending = new Map<string, Approval>();
  /** The turns that have begun and not ended. */
  readonly working = new Set<string>();
  readonly #ended = new Map<string, StoryEvents['turn.ended']>();
  readonly #runningCalls = new Map<string, Entry & { kind: 'tool_call' }>();

  /**
   * `seq` is the last event that it holds, or the cursor from which it starts. Of a tree's timeline it keeps `lane`
   * and the lanes under it.
   */
  constructor(
    public seq = 0,
    readonly lane = MAIN_LANE,
  ) {}

  holds(lane: string): boolean {
    return lane === this.lane || lane.startsWith(lanesUnder(this.lane));
  }

  endOf(turn: string): StoryEvents['turn.ended'] | undefined {
    return this.#ended.get(turn);
  }

  /** Folds in one frame, and returns the entries that it added or replaced. */
  apply(frame: SessionFrame): Entry[] {
    if (frame.kind === 'session' || (frame.kind === 'event' && frame.event.seq <= this.seq)) return [];
    if (frame.kind === 'event') this.seq = frame.event.seq;
    if (!this.holds(frame.kind === 'delta' ? frame.delta.lane : frame.event.lane)) return [];
    const changed = frame.kind === 'delta' ? this.#delta(frame.delta) : this.#event(frame.event as StoryEvent);
    for (const entry of changed) {
      this.entries.set(entry.key, entry);
      if (entry.kind === 'tool_call' && entry.status === 'running') this.#runningCalls.set(entry.key, entry);
      else this.#runningCalls.delete(entry.key);
    }
    return changed;
  }

  /** Text is only ever a true start of its item: after a gap, it waits for the completed item. */
  #delta({ lane, turn, item, kind, offset, text }: Delta): Entry[] {
    const key = itemKey(lane, turn, item);
    const entry = this.entries.get(key) ?? { key, lane, kind, turn, text: '', complete: false };
    if (!('complete' in entry) || entry.complete || this.#ended.has(turn)) return [];
    const known = entry.text.length - offset;
    const added = known < 0 ? '' : text.slice(known);
    return added === '' ? [] : [{ ...entry, text: entry.text + added, added }];
  }

  #event({ seq, lane, time, type, data }: StoryEvent): Entry[] {
    const place = { key: String(seq), lane };
    switch (type) {
      case 'message.queued':
        return [{ ...place, kind: 'prompt', turn: data.turn, text: data.text }];
      case 'turn.started':
        this.working.add(data.turn);
        return [];
      case 'turn.ended':
        this.working.delete(data.turn);
        this.#ended.set(data.turn, data);
        return [...this.#unfinishedCalls(data.turn), { ...place, ...data, kind: 'turn_end' }];
      case 'run.progressed':
        return [{ ...place, kind: 'progress', text: data.text }];
      case 'item.started':
      case 'item.completed':
        return [this.#item(lane, data.turn, data.item)];
      case 'approval.requested':
        return [this.#approval(lane, { ...data, status: 'pending', requested_at: time })];
      case 'approval.decided': {
        const { id, ...decision } = data;
        return this.#settle(lane, id, {
          status: decision.approved ? 'approved' : 'denied',
          decision,
          decided_at: time,
        });
      }
      case 'approval.withdrawn':
        return this.#settle(lane, data.id, { status: 'withdrawn' });
      case 'proposal.made':
        return [{ ...place, ...data, kind: 'proposal' }];
      case 'proposal.applied':
      case 'proposal.rejected':
      case 'proposal.reverted':
        return [{ ...place, kind: 'proposal_outcome', digest: data.digest, outcome: OUTCOMES[type] }];
      default:
        return [];
    }
  }

  #item(lane: string, turn: string, { id, ...item }: Item): Entry {
    const place = { key: itemKey(lane, turn, id), lane, turn };
    return item.kind === 'tool_call' ? { ...place, ...item } : { ...place, ...item, complete: true };
  }

  #unfinishedCalls(turn: string): Entry[] {
    return [...this.#runningCalls.values()].flatMap((call) =>
      call.turn === turn ? { ...call, status: 'unknown' as const } : [],
    );
  }

  #approval(lane: string, approval: Approval): Entry {
    if (approval.status === 'pending') this.pending.set(approval.id, approval);
    else this.pending.delete(approval.id);
    return { key: `approval ${approval.id}`, lane, kind: 'approval', approval };
  }

  #settle(lane: string, id: string, change: Partial<Approval>): Entry[] {
    const approval = this.pending.get(id);
    return approval ? [this.#approval(lane, { ...approval, ...change })] : [];
  }
}
