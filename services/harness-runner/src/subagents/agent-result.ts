import { session } from '@harness/contracts';
import { z } from 'zod';

/** What a parent learns of a sub-agent that is at rest. The error's code is a plain string, to keep its declaration short. */
export const agentResult = session
  .pick({
    session: true,
    agent: true,
    status: true,
    answer: true,
    note: true,
    spend: true,
    proposal: true,
  })
  .extend({ error: z.object({ code: z.string(), message: z.string() }).optional() });
export type AgentResult = z.infer<typeof agentResult>;
