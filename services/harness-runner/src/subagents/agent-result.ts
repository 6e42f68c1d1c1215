import { session } from '@harness/contracts';
import type { z } from 'zod';

/** What a parent learns of a sub-agent that is at rest. */
export const agentResult = session.pick({
  session: true,
  agent: true,
  status: true,
  answer: true,
  error: true,
  note: true,
  spend: true,
  proposal: true,
});
export type AgentResult = z.infer<typeof agentResult>;
