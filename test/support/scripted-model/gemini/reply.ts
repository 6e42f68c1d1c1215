import type { ServerResponse } from 'node:http';
import { asFunctionCall, tokensOf } from '../answer.js';
import { openStream } from '../provider.js';
import type { Answer, ErrorReply } from '../script.js';
import { newId, seal } from '../signatures.js';
import { toolsOf, type GenerateBody } from './schema.js';

const FINISH_REASONS: Record<string, string> = { max_tokens: 'MAX_TOKENS', refusal: 'SAFETY' };
const STATUSES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

export const OVERLOADED = { status: 503, message: 'The model is overloaded. Please try again later.' };

export function errorBody({ status: code, message }: ErrorReply): object {
  const status = STATUSES[code] ?? (code < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL');
  return { error: { code, message: message ?? `Scripted ${status}`, status } };
}

/** Calls have no ids, and only the first of them is signed. */
function partsOf(body: GenerateBody, { thinking, text = [], calls = [] }: Answer): object[] {
  const shown = thinking !== undefined && body.generationConfig.thinkingConfig?.includeThoughts;
  return [
    ...(shown ? [{ text: thinking, thought: true }] : []),
    ...[text].flat().map((piece) => ({ text: piece })),
    ...calls
      .map((call) => asFunctionCall(call, toolsOf(body)))
      .map(({ name, input }, nth) => ({
        functionCall: { name, args: input },
        ...(nth === 0 && { thoughtSignature: seal('gemini') }),
      })),
  ];
}

/** A piece of a reply. Only the last has a finish reason and counts the output, in which thoughts are apart. */
function chunkOf(body: GenerateBody, model: string, answer: Answer, parts: object[], last: boolean): object {
  const { prompt, cache_read, output, reasoning } = tokensOf(answer, body.generationConfig.maxOutputTokens);
  const finishReason = last ? (FINISH_REASONS[answer.stop_reason ?? ''] ?? 'STOP') : undefined;
  return {
    candidates: [{ content: { role: 'model', parts }, finishReason, index: 0 }],
    usageMetadata: {
      promptTokenCount: prompt,
      totalTokenCount: prompt + (last ? output : 0),
      ...(last && {
        candidatesTokenCount: output - reasoning,
        thoughtsTokenCount: reasoning || undefined,
        cachedContentTokenCount: cache_read || undefined,
      }),
    },
    modelVersion: model,
  };
}

export function wholeReply(body: GenerateBody, model: string, answer: Answer): object {
  const joined = answer.text ? { ...answer, text: [answer.text].flat().join('') } : answer;
  return { ...chunkOf(body, model, answer, partsOf(body, joined), true), responseId: newId('') };
}

export async function sendStream(
  response: ServerResponse,
  body: GenerateBody,
  model: string,
  answer: Answer,
): Promise<void> {
  const write = openStream(response, '\r\n');
  const responseId = newId('');
  const send = (part: object, last: boolean): void =>
    write({ ...chunkOf(body, model, answer, [part], last), responseId });
  await answer.pause;

  const parts = partsOf(body, answer);
  for (const part of answer.cut ? parts.slice(0, 2) : parts.slice(0, -1)) send(part, false);
  if (answer.cut === 'overloaded') write(errorBody(OVERLOADED));
  if (!answer.cut) send(parts.at(-1) ?? { text: '' }, true);
}
