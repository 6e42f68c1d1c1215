import { z } from 'zod';
import { commonFields, effort, functionDeclaration, jsonSchemaFormat, toolName } from '../openai.js';

const text = z.strictObject({ type: z.literal('text'), text: z.string() });
const media = z.discriminatedUnion('type', [
  text,
  z.strictObject({ type: z.literal('image_url'), image_url: z.looseObject({ url: z.string() }) }),
  z.looseObject({ type: z.enum(['file', 'input_audio']) }),
]);

function partsOf(part: z.ZodType<object>): z.ZodType<object[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value),
    z.array(part).min(1),
  );
}

const call = z.looseObject({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  function: z.strictObject({ name: toolName, arguments: z.string() }),
});

const message = z.discriminatedUnion('role', [
  z.looseObject({ role: z.enum(['system', 'developer']), content: partsOf(text) }),
  z.looseObject({ role: z.literal('user'), content: partsOf(media) }),
  z
    .looseObject({
      role: z.literal('assistant'),
      content: partsOf(text).nullish(),
      tool_calls: z.array(call).min(1).optional(),
    })
    .refine(({ content, tool_calls }) => content ?? tool_calls, "an assistant message needs 'content' or 'tool_calls'"),
  z.looseObject({ role: z.literal('tool'), tool_call_id: z.string(), content: partsOf(text) }),
]);

export const chatBody = z.strictObject({
  ...commonFields,
  messages: z.array(message).min(1),
  tools: z
    .array(z.strictObject({ type: z.literal('function'), function: functionDeclaration }))
    .min(1)
    .max(128)
    .optional(),
  tool_choice: z
    .union([
      z.enum(['auto', 'none', 'required']),
      z.strictObject({ type: z.literal('function'), function: z.strictObject({ name: toolName }) }),
    ])
    .optional(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().optional() }).nullish(),
  stop: z.union([z.string(), z.array(z.string()).max(4)]).nullish(),
  response_format: z
    .discriminatedUnion('type', [
      z.strictObject({ type: z.enum(['text', 'json_object']) }),
      z.strictObject({ type: z.literal('json_schema'), json_schema: jsonSchemaFormat }),
    ])
    .optional(),
  reasoning_effort: effort.nullish(),
  verbosity: z.enum(['low', 'medium', 'high']).nullish(),
  frequency_penalty: z.number().nullish(),
  presence_penalty: z.number().nullish(),
  seed: z.int().nullish(),
  n: z.int().min(1).nullish(),
});

export type Message = z.output<typeof message>;
export type ChatBody = z.output<typeof chatBody>;
