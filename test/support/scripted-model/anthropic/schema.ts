import { z } from 'zod';

const cacheControl = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();
const cacheable = z.looseObject({ cache_control: cacheControl });
const toolId = z.string().regex(/^[\w-]+$/);
const toolName = z.string().regex(/^[\w-]{1,128}$/);

const text = cacheable.extend({
  type: z.literal('text'),
  text: z.string().regex(/\S/, 'text content blocks must contain non-whitespace text'),
});
const media = cacheable.extend({ type: z.enum(['image', 'document']), source: z.looseObject({ type: z.string() }) });
const reference = cacheable.extend({
  type: z.enum(['search_result', 'tool_reference', 'tool_addition', 'tool_removal']),
});

/** A string is short for one text block, and an empty string for none. */
function blocksOf<T extends z.ZodType>(block: T): z.ZodType<z.output<T>[]> {
  return z.preprocess(
    (value) => (typeof value !== 'string' ? value : value ? [{ type: 'text', text: value }] : []),
    z.array(block),
  );
}

const block = z.discriminatedUnion('type', [
  text,
  media,
  reference,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() }),
  cacheable.extend({ type: z.literal('tool_use'), id: toolId, name: toolName, input: z.looseObject({}) }),
  cacheable.extend({
    type: z.literal('tool_result'),
    tool_use_id: toolId,
    is_error: z.boolean().optional(),
    content: blocksOf(z.discriminatedUnion('type', [text, media, reference])).default([]),
  }),
]);

const message = z.looseObject({
  role: z.enum(['user', 'assistant', 'system']),
  content: blocksOf(block),
});

const combinator = z.never('input_schema does not support oneOf, allOf, or anyOf at the top level').optional();
const tool = cacheable.extend({
  name: toolName,
  input_schema: z.looseObject({ type: z.literal('object'), oneOf: combinator, anyOf: combinator, allOf: combinator }),
});

export const countBody = z.strictObject({
  model: z.string().min(1),
  messages: z.array(message).min(1).max(100_000),
  system: blocksOf(text).default([]),
  tools: z.array(tool).default([]),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'any', 'tool', 'none']), name: toolName.optional() }).optional(),
  thinking: z
    .discriminatedUnion('type', [
      z.looseObject({ type: z.literal('enabled'), budget_tokens: z.int().min(1024) }),
      z.looseObject({ type: z.enum(['adaptive', 'disabled', 'between_tools']) }),
    ])
    .optional(),
  cache_control: cacheControl,
  context_management: z.looseObject({}).nullish(),
  output_config: z.looseObject({}).optional(),
  output_format: z.looseObject({}).nullish(),
  speed: z.enum(['standard', 'fast']).nullish(),
});

export const messagesBody = countBody.extend({
  max_tokens: z.int().min(0).max(128_000),
  stream: z.boolean().optional(),
  temperature: z.number().min(0).max(1).optional(),
  top_p: z.number().min(0).max(1).optional(),
  top_k: z.int().min(0).optional(),
  stop_sequences: z.array(z.string()).optional(),
  metadata: z.strictObject({ user_id: z.string().nullish() }).optional(),
  service_tier: z.enum(['auto', 'standard_only']).optional(),
  inference_geo: z.string().nullish(),
});

export type Block = z.output<typeof block>;
export type Message = z.output<typeof message>;
export type CountBody = z.output<typeof countBody>;
export type MessagesBody = z.output<typeof messagesBody>;
