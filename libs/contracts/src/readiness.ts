import { z } from 'zod';

export const probeResult = z.object({
  name: z.string(),
  passed: z.boolean(),
  /** What was found instead. */
  cause: z.string().optional(),
});
export type ProbeResult = z.infer<typeof probeResult>;

export const runtimeStatus = z.object({
  id: z.string(),
  package: z.string(),
  version: z.string(),
  /** Of the whole bundle. Null when none is frozen and none is verified. */
  digest: z.string().nullable(),
  driver: z.string(),
  wire: z.string(),
  backend_model: z.string(),
  /** Whether a task can name no other model. */
  model_frozen: z.boolean(),
  /** The model name that the agent is told. */
  wire_alias: z.string(),
  bounds: z.object({ max_requests: z.number(), max_output_tokens: z.number() }),
  /** Its bundle is verified, and every probe passed. */
  ready: z.boolean(),
  status: z.enum(['ready', 'installs_on_first_use', 'not_installed', 'unverified', 'probe_failed']),
  problem: z.string().optional(),
});
export type RuntimeStatus = z.infer<typeof runtimeStatus>;

/** What a runner can take on, and why not more. */
export const readiness = z.object({
  executor: z.string(),
  probes: z.array(probeResult),
  /** Why it takes no work at all. */
  problem: z.string().optional(),
  /** What the executor cannot do on this system, though it takes work. */
  warnings: z.array(z.string()),
  /** The file that its runtimes come from. Null for the built-in pins. */
  registry: z.string().nullable(),
  default_agent: z.string(),
  runtimes: z.array(runtimeStatus),
});
export type Readiness = z.infer<typeof readiness>;
