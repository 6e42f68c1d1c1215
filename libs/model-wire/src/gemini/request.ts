import { z } from 'zod';
import { check, dropped, jsonObject, MAX_OUTPUT_TOKENS, only, ONLY_INLINE } from '../allowlist.js';

// The API also takes each field in snake_case, so no object that can hold data may have fields that are not listed.

const inlineData = only({
  mimeType: z.string().regex(/^(image\/|text\/|application\/pdf$)/, {
    error: ({ input }) => `${input} is not allowed, since only images, text and PDFs are billed as text is`,
  }),
  data: z.string(),
  displayName: z.string().optional(),
}).optional();
const fileData = z.never(ONLY_INLINE).optional();
const call = { id: z.string().optional(), name: z.string() };

const part = only({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  inlineData,
  fileData,
  functionCall: only({ ...call, args: jsonObject.optional() }).optional(),
  functionResponse: only({
    ...call,
    response: jsonObject.optional(),
    parts: z.array(only({ inlineData, fileData })).optional(),
  }).optional(),
});
const content = only({ role: z.string().optional(), parts: z.array(part).default([]) });

const declaration = z.looseObject({
  name: z.string(),
  description: z.string().optional(),
  parameters: jsonObject.optional(),
  parametersJsonSchema: jsonObject.optional(),
});

const generationConfig = only({
  maxOutputTokens: z.int().min(1).max(MAX_OUTPUT_TOKENS).optional(),
  candidateCount: z.literal(1, 'only one candidate is allowed').optional(),
  responseModalities: z.array(z.literal('TEXT', 'only text is allowed')).optional(),
  temperature: z.number().optional(),
  topP: z.number().optional(),
  topK: z.number().optional(),
  seed: z.number().optional(),
  presencePenalty: z.number().optional(),
  frequencyPenalty: z.number().optional(),
  stopSequences: z.array(z.string()).optional(),
  responseMimeType: z.string().optional(),
  responseSchema: jsonObject.optional(),
  responseJsonSchema: jsonObject.optional(),
  thinkingConfig: only({
    includeThoughts: z.boolean().optional(),
    thinkingBudget: z.int().optional(),
    thinkingLevel: z.string().optional(),
  }).optional(),
});

const body = only({
  model: dropped,
  contents: z.array(content).min(1),
  systemInstruction: content.optional(),
  /** Any other field of a tool is one that the provider runs. `narrow` removes those. */
  tools: z.array(z.looseObject({ functionDeclarations: z.array(declaration).optional() })).optional(),
  toolConfig: only({
    functionCallingConfig: only({
      mode: z.string().optional(),
      allowedFunctionNames: z.array(z.string()).optional(),
    }).optional(),
  }).optional(),
  generationConfig: generationConfig.optional(),
  safetySettings: z.array(jsonObject).optional(),
  labels: dropped,
  serviceTier: dropped,
  store: dropped,
});

export type Request = z.output<typeof body> & { stream: boolean };
export type Part = z.output<typeof part>;
export type GenerationConfig = z.output<typeof generationConfig>;

export function parse(json: unknown, url: string): { request: Request; streamed: boolean } {
  const stream = url.includes(':streamGenerateContent');
  if (stream && !/[?&]alt=sse(&|$)/.test(url)) throw new Error('streamGenerateContent is served only with ?alt=sse');
  // A request to count may wrap a whole request.
  const { generateContentRequest = json } = check(jsonObject, json);
  return { request: { ...check(body, generateContentRequest), stream }, streamed: stream };
}
