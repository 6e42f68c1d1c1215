import { z } from 'zod';

export const fileChange = z.object({
  path: z.string(),
  change: z.enum(['added', 'modified', 'deleted']),
  /** Present on a file that can run by itself later, such as a hook, a CI job or an agent's settings. Says how. */
  warning: z.string().optional(),
});
export type FileChange = z.infer<typeof fileChange>;

/** Something in the draft that the proposal does not carry. */
export const leftOut = z.object({ path: z.string(), reason: z.string() });
export type LeftOut = z.infer<typeof leftOut>;

export const proposal = z.object({
  digest: z.string(),
  /** The turn that made it did not finish. */
  partial: z.boolean(),
  status: z.enum(['open', 'applied', 'rejected']),
  files: z.array(fileChange),
  /** How many files there are, when `files` was cut short. */
  file_count: z.number().optional(),
  left_out: z.array(leftOut).optional(),
});
export type Proposal = z.infer<typeof proposal>;
