import { z } from 'zod';
import type { Approval, Decision } from './approvals.js';
import type { Failure } from './errors.js';
import type { Delta, Item, ToolCallItem } from './items.js';
import type { FileChange, LeftOut } from './proposals.js';
import type { Session, SessionSpec, TurnOutcome } from './sessions.js';

export const MAIN_LANE = 'main';

/** How the names begin of the lanes of a session's sub-agents, at any depth. */
export function lanesUnder(lane: string): string {
  return lane === MAIN_LANE ? '' : `${lane}/`;
}

/** The data of the events that tell a session's story. A timeline also holds others, which a reader may skip. */
export interface StoryEvents {
  'session.created': SessionSpec;
  'message.queued': { turn: string; text: string };
  /** With `joins`, the agent took the message during that other turn, and the two end alike. */
  'turn.started': { turn: string; joins?: string };
  'turn.ended': { turn: string; outcome: TurnOutcome; answer?: string; error?: Failure };
  /** What a slow start is doing, such as installing the runtime. */
  'run.progressed': { text: string };
  'item.started': { turn: string; item: ToolCallItem };
  'item.completed': { turn: string; item: Item };
  'approval.requested': Omit<Approval, 'status' | 'requested_at' | 'decided_at' | 'decision' | 'result'>;
  'approval.decided': Decision & { id: string };
  'approval.withdrawn': { id: string };
  'proposal.made': { digest: string; partial: boolean; files: FileChange[]; left_out: LeftOut[] };
  'proposal.applied': { digest: string };
  'proposal.rejected': { digest: string };
  'proposal.reverted': { digest: string };
}

export const timelineEvent = z.object({
  seq: z.number(),
  type: z.string(),
  time: z.string(),
  lane: z.string(),
  data: z.record(z.string(), z.unknown()),
  /** Present when long values in `data` were cut short. Read the whole of it with `offset`. */
  cut: z.object({ total_bytes: z.number() }).optional(),
});
export type TimelineEvent = z.infer<typeof timelineEvent>;

export type StoryEvent = {
  [Type in keyof StoryEvents]: Omit<TimelineEvent, 'type' | 'data'> & { type: Type; data: StoryEvents[Type] };
}[keyof StoryEvents];

/** What a session's WebSocket sends. Events come whole and in order, and `session` follows each batch of them. */
export type SessionFrame =
  { kind: 'event'; event: TimelineEvent } | { kind: 'delta'; delta: Delta } | { kind: 'session'; session: Session };

/** What the inbox's WebSocket sends: all that is pending, at once and after each change. */
export interface InboxFrame {
  kind: 'inbox';
  approvals: Approval[];
}
