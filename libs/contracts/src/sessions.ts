import { z } from 'zod';
import type { AskPolicy } from './approvals.js';
import type { ToolKind } from './items.js';
import { proposal } from './proposals.js';
import { failure } from './values.js';

export const budget = z.strictObject({
  max_cost_usd: z.number().positive().max(1e6).optional().describe('The most to spend on the model, in US dollars.'),
  max_model_calls: z.number().int().positive().optional().describe('The most model requests.'),
  max_wall_seconds: z.number().positive().max(2e6).optional().describe('The most working time. Waiting is free.'),
});
export type Budget = z.infer<typeof budget>;

/** What an agent may do. A runtime turns `tools` into its own tools' names. */
export interface Profile {
  name: string;
  instructions: string;
  tools: ToolKind[];
  /** The host's file tools take the place of the agent's own, and each replacement or deletion needs a decision. */
  host_files?: boolean;
}

/** What is fixed when a session starts. */
export interface SessionSpec {
  title: string;
  /** The real path. With none, the draft starts empty. */
  folder?: string;
  agent: string;
  profile: string;
  model: string;
  budget: Budget & { max_cost_usd: number; max_wall_seconds: number };
  unattended: boolean;
  /** Each of its messages is a Code Mode program, which runs with no model. */
  exec?: boolean;
  /** The caller's own approval policy, which can only tighten the host's. */
  ask?: AskPolicy;
  /** The sessions above this one, its parent first. */
  ancestors: string[];
  /** The top of the tree. Its id names the timeline. */
  root: string;
  lane: string;
  /** Who may send it messages. */
  controller: 'user' | 'parent' | 'task';
  started_by: string;
  /** The runner that has made its draft already, as for a child. */
  runner?: string;
}

export const sessionStatus = z.enum(['queued', 'running', 'waiting', 'idle', 'failed', 'interrupted', 'stopped']);
export type SessionStatus = z.infer<typeof sessionStatus>;

export const spend = z.object({
  cost_usd: z.number(),
  model_calls: z.number(),
  /** Cached input included. */
  input_tokens: z.number(),
  output_tokens: z.number(),
  /** Some request was cut short, and was charged a conservative estimate. */
  estimated: z.boolean(),
});
export type Spend = z.infer<typeof spend>;

export const session = z.object({
  session: z.string(),
  /** The latest run. Null until the first one is requested. */
  run: z.string().nullable(),
  /** In the reply to a task or a message: the turn that will serve it. */
  turn: z.string().optional(),
  title: z.string(),
  agent: z.string(),
  model: z.string(),
  folder: z.string().optional(),
  /** For a sub-agent: the session that started it. */
  parent: z.string().optional(),
  /** The lane of its own events. A whole agent tree shares one timeline. */
  lane: z.string(),
  status: sessionStatus,
  answer: z.string().optional(),
  error: failure.optional(),
  waiting: z.object({ approval: z.string(), kind: z.string(), summary: z.string(), url: z.string() }).optional(),
  note: z.string().optional(),
  /** The latest things that the agent said and did, a line each. */
  progress: z.array(z.string()),
  /** Its sub-agents. */
  agents: z.array(z.object({ session: z.string(), lane: z.string(), agent: z.string(), status: sessionStatus })),
  spend,
  proposal: proposal.optional(),
  created_at: z.string(),
  /** The last event on its timeline. Follow from here to see only what comes next. */
  seq: z.number(),
});
export type Session = z.infer<typeof session>;

/** `unknown`: the prompt was sent and nobody saw how the turn ended. */
export type TurnOutcome = 'completed' | 'cancelled' | 'stopped' | 'failed' | 'unknown';
