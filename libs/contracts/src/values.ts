import { z } from 'zod';
import { errorStatus, type ErrorCode, type Failure } from './errors.js';

export const failure: z.ZodType<Failure> = z.object({
  code: z.enum(Object.keys(errorStatus) as ErrorCode[]),
  message: z.string(),
  paths: z.array(z.string()).optional(),
  request_id: z.string().optional(),
});

export const role = z.enum(['client', 'owner']);
export type Role = z.infer<typeof role>;

/** Who made a call. It comes from the token or the sign-in, never from the call's arguments. */
export interface Caller {
  role: Role;
  name: string;
}

export const provider = z.enum(['anthropic', 'openai', 'google', 'compatible']);
export type Provider = z.infer<typeof provider>;
