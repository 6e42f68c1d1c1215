import { z } from 'zod';

// Fields, blocks, sources and tools are all allowlists. The API keeps gaining ways to reach the web, run code, recall
// stored input and bill more, and each stays shut until it is named here. The provider checks what is harmless.

const ONLY_INLINE = 'only inline data is allowed, since the provider may not fetch URLs or stored files for an agent';
const ONLY_CUSTOM = 'only tools that the agent defines and runs itself are allowed';
const ONLY_KNOWN = 'the host does not allow this kind of block here';

const cacheControl = z.object({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();
const part = z.looseObject({ cache_control: cacheControl });

/** A plain union would hide which block is at fault. */
function textOr<T extends z.ZodType>(block: T): z.ZodType<string | z.output<T>[]> {
  return z.union([z.string(), z.array(block)], {
    error: ({ errors }) => {
      const [issue] = errors?.[1] ?? [];
      return issue?.path.length ? describe(issue) : 'expected text or a list of blocks';
    },
  });
}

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
        content: textOr(z.discriminatedUnion('type', [text, image], ONLY_KNOWN)),
      }),
    ],
    ONLY_INLINE,
  ),
});
const searchResult = part.extend({ type: z.literal('search_result'), content: z.array(text) });
const toolReference = part.extend({ type: z.literal('tool_reference'), tool_name: z.string() });
const resultPart = z.discriminatedUnion('type', [text, image, document, searchResult, toolReference], ONLY_KNOWN);

/** Checked, and not copied, so that it reaches the provider as the model wrote it. */
const toolInput = z.custom<object>((value) => typeof value === 'object' && value !== null, 'expected an object');

const block = z.discriminatedUnion(
  'type',
  [
    ...resultPart.options,
    z.looseObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
    z.looseObject({ type: z.literal('redacted_thinking') }),
    part.extend({ type: z.literal('tool_use'), input: toolInput }),
    part.extend({ type: z.literal('tool_result'), content: textOr(resultPart).optional() }),
    part.extend({
      type: z.enum(['tool_addition', 'tool_removal']),
      tool: z.object({ type: z.literal('tool_reference', 'only a tool from `tools` can be named'), name: z.string() }),
    }),
  ],
  ONLY_KNOWN,
);

const tool = z.looseObject({
  type: z.literal('custom', ONLY_CUSTOM).nullish(),
  name: z.string(),
  cache_control: cacheControl,
});

/** A field that would change the price or the payer. The request works without it. */
const dropped = z
  .unknown()
  .transform(() => undefined)
  .optional();

const request = z.strictObject(
  {
    model: z.unknown().optional(),
    /** A request to count tokens has none. */
    max_tokens: z.int().min(0).max(10_000_000).optional(),
    messages: z.array(z.looseObject({ role: z.string(), content: textOr(block) })).min(1),
    system: textOr(text).optional(),
    tools: z.array(tool).optional(),
    tool_choice: z.looseObject({ type: z.string(), name: z.string().optional() }).optional(),
    thinking: z.looseObject({ budget_tokens: z.int().min(0).optional() }).optional(),
    context_management: z.object({ edits: z.array(z.looseObject({ type: z.string() })).default([]) }).nullish(),
    cache_control: cacheControl,
    output_config: z.unknown().optional(),
    output_format: z.unknown().optional(),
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
  },
  {
    error: (issue) => (issue.code === 'unrecognized_keys' ? `the host does not allow ${issue.keys.join(', ')}` : null),
  },
);

export type Request = z.output<typeof request>;
export type Block = z.output<typeof block>;

function describe({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${path.join('.')}: ${message}` : message;
}

/** Listing every fault of a large malformed body would take gigabytes. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Throws an error that names the first fault. */
export function parseRequest(body: Buffer): Request {
  const { data, error } = request.safeParse(JSON.parse(body.toString()), FIRST_FAULT);
  if (error) throw new Error(describe(error.issues[0]!));
  return data;
}
