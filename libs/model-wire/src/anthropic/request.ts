import { z } from 'zod';
import { dropped, jsonObject, MAX_OUTPUT_TOKENS, only, ONLY_INLINE, onlyKnown, textOr } from '../allowlist.js';

const ONLY_CUSTOM = 'only tools that the agent defines and runs itself are allowed';

const cacheControl = z.object({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();
const part = z.looseObject({ cache_control: cacheControl });

const text = part.extend({ type: z.literal('text'), text: z.string() });
const base64 = z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() });
const image = part.extend({ type: z.literal('image'), source: z.discriminatedUnion('type', [base64], ONLY_INLINE) });
const document = part.extend({
  type: z.literal('document'),
  citations: z.looseObject({ enabled: z.boolean().optional() }).nullish(),
  source: z.discriminatedUnion(
    'type',
    [
      base64,
      base64.extend({ type: z.literal('text') }),
      z.object({
        type: z.literal('content'),
        content: textOr(z.discriminatedUnion('type', [text, image], onlyKnown)),
      }),
    ],
    ONLY_INLINE,
  ),
});
const searchResult = part.extend({ type: z.literal('search_result'), content: z.array(text) });
const toolReference = part.extend({ type: z.literal('tool_reference'), tool_name: z.string() });
const resultPart = z.discriminatedUnion('type', [text, image, document, searchResult, toolReference], onlyKnown);

const block = z.discriminatedUnion(
  'type',
  [
    ...resultPart.options,
    z.looseObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
    z.looseObject({ type: z.literal('redacted_thinking') }),
    part.extend({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: jsonObject }),
    part.extend({ type: z.literal('tool_result'), tool_use_id: z.string(), content: textOr(resultPart).optional() }),
    part.extend({
      type: z.enum(['tool_addition', 'tool_removal']),
      tool: z.object({ type: z.literal('tool_reference', 'only a tool from `tools` can be named'), name: z.string() }),
    }),
  ],
  onlyKnown,
);

const tool = z.looseObject({
  type: z.literal('custom', ONLY_CUSTOM).nullish(),
  name: z.string(),
  description: z.string().optional(),
  input_schema: jsonObject.optional(),
  cache_control: cacheControl,
});

const outputFormat = z.looseObject({ schema: jsonObject }).nullish();

export const request = only({
  model: z.unknown().optional(),
  /** A request to count tokens has none. */
  max_tokens: z.int().min(0).max(MAX_OUTPUT_TOKENS).optional(),
  messages: z.array(z.looseObject({ role: z.string(), content: textOr(block) })).min(1),
  system: textOr(text).optional(),
  tools: z.array(tool).optional(),
  tool_choice: z.looseObject({ type: z.string(), name: z.string().optional() }).optional(),
  thinking: z.looseObject({ budget_tokens: z.int().min(0).optional() }).optional(),
  context_management: z.object({ edits: z.array(z.looseObject({ type: z.string() })).default([]) }).nullish(),
  cache_control: cacheControl,
  output_config: z.looseObject({ effort: z.string().nullish(), format: outputFormat }).optional(),
  output_format: outputFormat,
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string()).optional(),
  temperature: z.number().optional(),
  top_k: z.number().optional(),
  top_p: z.number().optional(),
  metadata: z.object({ user_id: z.string().nullish() }).optional(),
  billing_policy: dropped,
  compaction: dropped,
  fallback_credit_token: dropped,
  fallbacks: dropped,
  inference_geo: dropped,
  service_tier: dropped,
  speed: dropped,
});

export type Request = z.output<typeof request>;
export type Block = z.output<typeof block>;
