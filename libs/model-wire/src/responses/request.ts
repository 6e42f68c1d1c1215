import { z } from 'zod';
import { dropped, jsonObject, MAX_OUTPUT_TOKENS, only, ONLY_INLINE, onlyKnown, textOr } from '../allowlist.js';

export const DATA_URL = /^data:([\w.+/-]+);base64,/;

const inline = z.string(ONLY_INLINE).regex(DATA_URL, ONLY_INLINE);
const stored = z.null(ONLY_INLINE).optional();
const stateless = z
  .union([z.null(), z.literal(false)], 'the provider may keep nothing for an agent, so send the whole conversation')
  .transform(() => undefined)
  .optional();

const content = z.discriminatedUnion(
  'type',
  [
    z.looseObject({ type: z.enum(['input_text', 'output_text']), text: z.string() }),
    z.object({ type: z.literal('refusal'), refusal: z.string() }),
    z.object({ type: z.literal('input_image'), image_url: inline, file_id: stored, detail: z.string().nullish() }),
    z.object({
      type: z.literal('input_file'),
      file_data: inline,
      file_id: stored,
      file_url: stored,
      filename: z.string().optional(),
    }),
  ],
  onlyKnown,
);

const named = { name: z.string(), description: z.string().nullish() };
const ownTool = z.discriminatedUnion(
  'type',
  [
    z.object({
      type: z.literal('function'),
      ...named,
      parameters: jsonObject.nullish(),
      strict: z.boolean().nullish(),
    }),
    z.object({
      type: z.literal('custom'),
      ...named,
      format: z.looseObject({ syntax: z.string().optional(), definition: z.string().optional() }).optional(),
    }),
  ],
  onlyKnown,
);
const OWN_TYPES = ['function', 'custom', 'namespace'];
/** Any other kind is built into the provider. Only its name is kept, to say what was removed. */
const tool = z.preprocess(
  (value: { type?: unknown } | null) =>
    typeof value?.type !== 'string' || OWN_TYPES.includes(value.type) ? value : { type: 'built_in', name: value.type },
  z.discriminatedUnion('type', [
    ...ownTool.options,
    z.object({ type: z.literal('namespace'), ...named, tools: z.array(ownTool) }),
    z.object({ type: z.literal('built_in'), name: z.string() }),
  ]),
);

const id = z.string().nullish();
const call = { id, call_id: z.string(), name: z.string(), namespace: z.string().nullish() };
const item = z.discriminatedUnion(
  'type',
  [
    z.object({
      type: z.literal('message').optional(),
      id,
      role: z.enum(['user', 'assistant', 'system', 'developer']),
      content: textOr(content),
      phase: z.string().nullish(),
      status: z.string().optional(),
    }),
    z.object({ type: z.literal('function_call'), ...call, arguments: z.string() }),
    z.object({ type: z.literal('custom_tool_call'), ...call, input: z.string() }),
    z.object({
      type: z.enum(['function_call_output', 'custom_tool_call_output']),
      call_id: z.string(),
      output: textOr(content),
    }),
    z.object({
      type: z.literal('reasoning'),
      id,
      summary: z.array(z.object({ type: z.string(), text: z.string() })).default([]),
      encrypted_content: z.string().nullish(),
    }),
    z.object({ type: z.literal('additional_tools'), role: z.string(), tools: z.array(tool) }),
  ],
  onlyKnown,
);

export const request = only({
  model: z.unknown().optional(),
  instructions: z.string().nullish(),
  input: textOr(item).transform((input): z.output<typeof item>[] =>
    typeof input === 'string' ? [{ role: 'user', content: input }] : input,
  ),
  tools: z.array(tool).nullish(),
  tool_choice: z
    .union(
      [z.enum(['auto', 'none', 'required']), z.object({ type: z.enum(['function', 'custom']), name: z.string() })],
      "expected auto, none, required or one of the agent's own tools",
    )
    .nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  max_output_tokens: z.int().min(0).max(MAX_OUTPUT_TOKENS).nullish(),
  reasoning: only({
    effort: z.string().nullish(),
    summary: z.string().nullish(),
    context: z.string().nullish(),
    mode: dropped,
  }).nullish(),
  text: only({
    format: z.looseObject({ type: z.string(), schema: jsonObject.optional(), strict: z.boolean().nullish() }).nullish(),
    verbosity: z.string().nullish(),
  }).nullish(),
  stream: z.boolean().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  truncation: z.string().nullish(),
  prompt_cache_key: z.string().nullish(),
  background: stateless,
  conversation: stateless,
  previous_response_id: stateless,
  client_metadata: dropped,
  context_management: dropped,
  include: dropped,
  metadata: dropped,
  prompt_cache_options: dropped,
  prompt_cache_retention: dropped,
  safety_identifier: dropped,
  service_tier: dropped,
  store: dropped,
  stream_options: dropped,
  user: dropped,
});

export type Request = z.output<typeof request>;
export type Item = z.output<typeof item>;
export type Content = z.output<typeof content>;
export type Tool = z.output<typeof tool>;
export type OwnTool = z.output<typeof ownTool>;
