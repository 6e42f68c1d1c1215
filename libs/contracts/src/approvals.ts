import { z } from 'zod';
import { toolOperation } from './items.js';
import { fileChange } from './proposals.js';
import { failure } from './values.js';

export const askPolicy = z.enum(['sensitive', 'programs']);
export type AskPolicy = z.infer<typeof askPolicy>;

/** A request to raise one limit. The three figures are in that limit's unit. */
export const budgetOperation = z.object({
  kind: z.literal('budget'),
  limit: z.enum(['max_cost_usd', 'max_model_calls', 'max_wall_seconds']),
  /** A session's id, or `day-YYYY-MM-DD`. */
  account: z.string(),
  ceiling: z.number(),
  used: z.number(),
  /** What approving adds, unless the user names another amount. */
  increase: z.number(),
});
export type BudgetOperation = z.infer<typeof budgetOperation>;

export const applyOperation = z.object({
  kind: z.literal('apply'),
  folder: z.string(),
  /** The proposal's digest. */
  proposal: z.string(),
  files: z.array(fileChange),
});

export const operation = z.union([toolOperation, budgetOperation, applyOperation]);
export type Operation = z.infer<typeof operation>;

export const decision = z.object({
  approved: z.boolean(),
  /** The name of the token or sign-in that decided. */
  by: z.string(),
  reason: z.string().optional(),
  /** What an approved budget request adds. */
  increase: z.number().optional(),
});
export type Decision = z.infer<typeof decision>;

export const approval = z.object({
  id: z.string(),
  session: z.string(),
  /** The session's title. */
  title: z.string(),
  agent: z.string(),
  kind: z.string(),
  /** One line. It may be cut short: `operation` is what would run. */
  summary: z.string(),
  /** Why a person is asked. */
  reason: z.string(),
  operation,
  /** Of `operation`. A decision that names another digest is refused. */
  digest: z.string(),
  status: z.enum(['pending', 'approved', 'denied', 'withdrawn']),
  requested_at: z.string(),
  decided_at: z.string().optional(),
  decision: decision.optional(),
  /** How an approved apply went. */
  result: z.object({ error: failure.optional() }).optional(),
});
export type Approval = z.infer<typeof approval>;
