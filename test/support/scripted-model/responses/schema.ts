import { z } from 'zod';
import { commonFields, effort, functionDeclaration, jsonSchemaFormat, toolName } from '../openai.js';

const callId = z.string().min(1).max(64);
const idStarting = (prefix: string): z.ZodType<string | null | undefined> => z.string().startsWith(prefix).nullish();

const inputPart = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('input_text'), text: z.string() }),
  z.looseObject({ type: z.literal('input_image'), image_url: z.string() }),
  z.looseObject({ type: z.literal('input_file') }),
]);
const outputPart = z.looseObject({ type: z.enum(['output_text', 'refusal']) });

function partsOf(part: z.ZodType<object>, type: string): z.ZodType<object[]> {
  return z.preprocess((value) => (typeof value === 'string' ? [{ type, text: value }] : value), z.array(part));
}
const inputParts = partsOf(inputPart, 'input_text');

const callable = z.discriminatedUnion('type', [
  functionDeclaration.safeExtend({ type: z.literal('function') }),
  z.looseObject({ type: z.literal('custom'), name: toolName }),
]);
const tool = z.discriminatedUnion('type', [
  callable,
  z.looseObject({
    type: z.literal('namespace'),
    name: toolName,
    description: z.string(),
    tools: z.array(callable).min(1),
  }),
]);

const message = z.looseObject({ type: z.literal('message'), id: idStarting('msg') });
const call = z.looseObject({ call_id: callId, name: toolName });
const item = z.discriminatedUnion('type', [
  z.discriminatedUnion('role', [
    message.extend({ role: z.enum(['user', 'system', 'developer']), content: inputParts }),
    message.extend({ role: z.literal('assistant'), content: partsOf(outputPart, 'output_text') }),
  ]),
  call.extend({ type: z.literal('function_call'), id: idStarting('fc'), arguments: z.string() }),
  call.extend({ type: z.literal('custom_tool_call'), id: idStarting('ctc'), input: z.string() }),
  z.looseObject({
    type: z.enum(['function_call_output', 'custom_tool_call_output']),
    call_id: callId,
    output: inputParts,
  }),
  z.looseObject({
    type: z.literal('reasoning'),
    id: idStarting('rs'),
    summary: z.array(z.strictObject({ type: z.literal('summary_text'), text: z.string() })),
    encrypted_content: z.string().nullish(),
  }),
  z.looseObject({ type: z.literal('additional_tools'), tools: z.array(tool) }),
]);

/** A string is short for one user message, and a message may leave out its type. */
const input = z.preprocess(
  (value) => (typeof value === 'string' ? [{ role: 'user', content: value }] : value),
  z.array(z.preprocess((value) => ({ type: 'message', ...(value as object) }), item)).min(1),
);

const format = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['text', 'json_object']) }),
  jsonSchemaFormat.safeExtend({ type: z.literal('json_schema') }),
]);

export const responsesBody = z.strictObject({
  ...commonFields,
  input,
  instructions: z.string().nullish(),
  tools: z.array(tool).default([]),
  tool_choice: z
    .union([
      z.enum(['auto', 'none', 'required']),
      z.looseObject({ type: z.enum(['function', 'custom']), name: toolName }),
    ])
    .optional(),
  max_output_tokens: z.int().min(16).max(128_000).nullish(),
  reasoning: z
    .looseObject({ effort: effort.nullish(), summary: z.enum(['auto', 'concise', 'detailed']).nullish() })
    .nullish(),
  include: z.array(z.string()).nullish(),
  text: z
    .strictObject({ format: format.optional(), verbosity: z.enum(['low', 'medium', 'high']).nullish() })
    .optional(),
  truncation: z.enum(['auto', 'disabled']).nullish(),
  stream_options: z.looseObject({ include_usage: z.never().optional() }).nullish(),
  context_management: z.array(z.looseObject({})).nullish(),
  client_metadata: z.looseObject({}).optional(),
});

export type Item = z.output<typeof item>;
export type ResponsesBody = z.output<typeof responsesBody>;

/** Every tool that can be called, wherever the request declares it. */
export function toolsOf({
  tools,
  input: items,
}: ResponsesBody): { name: string; namespace?: string; freeform: boolean; schema: unknown }[] {
  const declared = [...tools, ...items.flatMap((each) => (each.type === 'additional_tools' ? each.tools : []))];
  return declared.flatMap((outer) =>
    (outer.type === 'namespace' ? outer.tools : [outer]).map(({ name, type, parameters }) => ({
      name,
      ...(outer.type === 'namespace' && { namespace: outer.name }),
      freeform: type === 'custom',
      schema: parameters,
    })),
  );
}
