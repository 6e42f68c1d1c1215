import {
  inlinePart,
  namesIn,
  textPart,
  type Conversation,
  type Media,
  type Part,
  type Result,
  type Text,
  type Turn,
} from '../pivot/conversation.js';
import { unpackThoughts } from '../pivot/seal.js';
import { jsonSchemaOf } from './json-schema.js';
import type { GenerationConfig, Part as GeminiPart, Request } from './request.js';
import { effortOf } from './thinking.js';

function contentOf({ text, thought, inlineData }: GeminiPart): (Text | Media)[] {
  return [
    ...(text && !thought ? [textPart(text)] : []),
    ...(inlineData ? [inlinePart(inlineData.mimeType, inlineData.data)] : []),
  ];
}

function resultOf({ id = '', name, response = {}, parts = [] }: NonNullable<GeminiPart['functionResponse']>): Result {
  const [only, ...others] = Object.values(response);
  const plain = typeof only === 'string' && others.length === 0;
  const content = [textPart(plain ? only : JSON.stringify(response)), ...parts.flatMap(contentOf)];
  return { type: 'result', id, name, content, is_error: Boolean(response.error) };
}

function partsOf(part: GeminiPart): Part[] {
  const { functionCall: call, functionResponse: result } = part;
  if (call) return [...contentOf(part), { type: 'call', id: call.id ?? '', name: call.name, input: call.args ?? {} }];
  return result ? [resultOf(result), ...contentOf(part)] : contentOf(part);
}

/** A client may keep each chunk of a reply as an entry of its own. The reply's thoughts go back in front of them all. */
function turnsOf(contents: Request['contents']): Turn[] {
  const turns: Turn[] = [];
  let thoughts: Turn | undefined;
  for (const { role, parts } of contents) {
    if (role !== 'model') thoughts = undefined;
    else if (!thoughts) turns.push((thoughts = { role: 'assistant', parts: [] }));
    thoughts?.parts.push(...parts.flatMap(({ thoughtSignature }) => unpackThoughts(thoughtSignature)));
    turns.push({ role: role === 'model' ? 'assistant' : 'user', parts: parts.flatMap(partsOf) });
  }
  return turns;
}

function jsonOf({
  responseMimeType = 'text/plain',
  responseJsonSchema,
  responseSchema,
}: GenerationConfig): Conversation['json'] {
  if (responseMimeType === 'text/plain') return undefined;
  if (responseMimeType !== 'application/json')
    throw new Error(`responseMimeType ${responseMimeType} cannot be translated`);
  return { schema: jsonSchemaOf(responseJsonSchema ?? responseSchema ?? { type: 'object' }), strict: false };
}

export function read(request: Request): Conversation {
  const { generationConfig: config = {}, safetySettings } = request;
  const { seed, presencePenalty, frequencyPenalty } = config;
  const { mode, allowedFunctionNames } = request.toolConfig?.functionCallingConfig ?? {};
  const instructions = request.systemInstruction?.parts.flatMap(partsOf) ?? [];
  if (!instructions.every((part) => part.type === 'text'))
    throw new Error('only text in systemInstruction can be translated');
  return {
    system: instructions.map(({ text }) => text),
    turns: turnsOf(request.contents),
    tools: (request.tools ?? [])
      .flatMap((tool) => tool.functionDeclarations ?? [])
      .filter(({ name }) => allowedFunctionNames?.includes(name) ?? true)
      .map(({ name, description, parameters = {}, parametersJsonSchema }) => ({
        name,
        description,
        schema: parametersJsonSchema ?? jsonSchemaOf(parameters),
      })),
    tool_choice: mode === 'ANY' ? 'required' : mode === 'NONE' ? 'none' : 'auto',
    one_call_at_most: false,
    max_output_tokens: config.maxOutputTokens,
    effort: effortOf(config.thinkingConfig),
    sampling: { temperature: config.temperature, top_p: config.topP, top_k: config.topK },
    stop_sequences: config.stopSequences,
    json: jsonOf(config),
    left_out: namesIn({ seed, presencePenalty, frequencyPenalty, safetySettings }),
  };
}
