import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Command } from '@harness/sandbox';
import type { AgentOptions } from '../agent.js';
import type { Guidance } from '../project-instructions.js';

/** How the reason for a refusal gets to the model. ACP has no field for one. */
export type RefusalRoute =
  /** The agent picks up these files, which are written before the refusal is sent. */
  | { by: 'files'; files(note: string): Record<string, string> }
  /** The request fails with the reason, which the agent takes for the call's own error. */
  | { by: 'error' }
  /** It goes with the next message. */
  | { by: 'message' };

/** What one ACP agent needs beyond the protocol. */
export interface Dialect {
  /** The session mode in which it asks about everything. */
  mode?: string;
  launch(options: AgentOptions, guidance: Guidance): Omit<Command, 'cwd'>;
  /** The `_meta` of a new or resumed session. */
  sessionMeta?(options: AgentOptions, instructions: string): Record<string, unknown>;
  /** It has no other place for instructions than a run's first message. */
  instructed_by_message?: true;
  refusal: RefusalRoute;
  /** Fills in what its report of a call leaves out. */
  describe?(call: ToolCallUpdate): ToolCallUpdate;
  /** Mends an update before it becomes part of an item. */
  tidy?(update: SessionUpdate): SessionUpdate;
  /** A cancel may not end its running command, so the host does. */
  leaves_commands?: true;
  /** After a turn that did not complete, each of its replies runs one turn late until the session is opened again. */
  late_after_upset?: true;
}
