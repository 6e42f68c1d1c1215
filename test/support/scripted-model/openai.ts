import { z } from 'zod';
import { ApiError, type Provider } from './provider.js';

/** What Responses and Chat Completions share. */
export const openai: Pick<Provider, 'overloaded' | 'errorBody' | 'authenticate'> = {
  overloaded: { status: 503, message: 'The server is overloaded. Please try again later.' },
  errorBody({ status, message }) {
    const type = status === 429 ? 'rate_limit_error' : status < 500 ? 'invalid_request_error' : 'server_error';
    const code = { 401: 'invalid_api_key', 429: 'rate_limit_exceeded' }[status] ?? null;
    return { error: { message: message ?? `Scripted ${type}`, type, param: null, code } };
  },
  authenticate(headers, key) {
    if (headers.authorization !== `Bearer ${key}`) throw new ApiError(401, 'Incorrect API key provided.');
  },
};

export const toolName = z.string().regex(/^[\w-]{1,64}$/);

function isClosed(schema: Record<string, unknown>): boolean {
  const required = (schema.required ?? []) as string[];
  return (
    schema.additionalProperties === false &&
    Object.keys(schema.properties ?? {}).every((name) => required.includes(name))
  );
}
const NOT_CLOSED = "a strict schema needs 'additionalProperties' to be false, and every property in 'required'";
const objectSchema = z.looseObject({ type: z.literal('object') });

export const functionDeclaration = z
  .looseObject({ name: toolName, parameters: objectSchema.nullish(), strict: z.boolean().nullish() })
  .refine(({ strict, parameters }) => !strict || !parameters || isClosed(parameters), NOT_CLOSED);

export const jsonSchemaFormat = z
  .looseObject({ name: toolName, schema: objectSchema, strict: z.boolean().nullish() })
  .refine(({ strict, schema }) => !strict || isClosed(schema), NOT_CLOSED);

export const effort = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);

export const commonFields = {
  model: z.string().min(1),
  stream: z.boolean().nullish(),
  store: z.boolean().nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  top_logprobs: z.int().nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  metadata: z.record(z.string(), z.string().max(512)).nullish(),
  prompt_cache_key: z.string().max(64).nullish(),
  prompt_cache_options: z.looseObject({}).optional(),
  prompt_cache_retention: z.enum(['in_memory', '24h']).nullish(),
  safety_identifier: z.string().max(64).nullish(),
  service_tier: z.enum(['auto', 'default', 'flex', 'scale', 'priority']).nullish(),
  user: z.string().optional(),
};
