import type { Command } from '@harness/sandbox';
import type { AgentOptions } from '../agent.js';

/** What one ACP agent needs beyond the protocol. */
export interface Dialect {
  /** The session mode in which it asks about everything. */
  mode: string;
  launch(options: AgentOptions): Omit<Command, 'cwd'>;
  /** Keeps the agent from taking a message for a command of its own. */
  promptText(text: string): string;
  /** The `_meta` of a new or resumed session. */
  sessionMeta(options: AgentOptions, instructions: string): Record<string, unknown>;
  /** Files that, written before a refusal is sent, bring its reason to the model. ACP has no field for one. */
  refusalFiles(note: string): Record<string, string>;
}
