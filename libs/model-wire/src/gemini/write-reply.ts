import type { FinishReason, GenerateContentResponseUsageMetadata, Part } from '@google/genai';
import { inputTokensOf } from '../cost.js';
import { isOverflow } from '../errors.js';
import { inputOf } from '../pivot/conversation.js';
import { sealsOf, type Metered, type Reply, type ReplyPart, type ReplyWriter, type Stop } from '../pivot/reply.js';
import { packSeals } from '../pivot/seal.js';
import { sse } from '../sse.js';
import type { Request } from './request.js';

const STATUSES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  402: 'FAILED_PRECONDITION',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  504: 'DEADLINE_EXCEEDED',
};

const STOPS: Record<Stop, `${FinishReason}`> = {
  end: 'STOP',
  length: 'MAX_TOKENS',
  context: 'MAX_TOKENS',
  refusal: 'SAFETY',
  other: 'OTHER',
};

export function errorReply(code: number, message: string): object {
  return { error: { code, message, status: STATUSES[code] ?? (code < 500 ? 'INVALID_ARGUMENT' : 'UNAVAILABLE') } };
}

function usageFrom({ usage, reasoning_tokens }: Metered): GenerateContentResponseUsageMetadata {
  return {
    promptTokenCount: inputTokensOf(usage),
    cachedContentTokenCount: usage.cache_read_tokens,
    candidatesTokenCount: usage.output_tokens - reasoning_tokens,
    thoughtsTokenCount: reasoning_tokens,
    totalTokenCount: inputTokensOf(usage) + usage.output_tokens,
  };
}

function prose({ type }: ReplyPart, text: string): Part[] {
  if (type === 'call' || !text) return [];
  return [type === 'thought' ? { text, thought: true } : { text }];
}

/**
 * Calls wait for the stop, since a client runs any call that it has seen. Clients keep no thought parts, so the seals
 * ride on the first call, or else on an empty text, as Google's own signatures do.
 */
function lastParts({ parts, stop }: Reply): Part[] {
  const calls = parts.flatMap((part): Part[] =>
    part.type === 'call' && stop === 'end'
      ? [{ functionCall: { id: part.id, name: part.name, args: inputOf(part.text) } }]
      : [],
  );
  const [first = { text: '' }, ...rest] = calls;
  const seals = sealsOf(parts);
  return [seals.length > 0 ? { ...first, thoughtSignature: packSeals(seals) } : first, ...rest];
}

export function writer(_request: Request, responseId: string): ReplyWriter {
  const chunkOf = (parts: Part[], reply?: Reply): object => ({
    candidates: [{ content: { role: 'model', parts }, finishReason: reply && STOPS[reply.stop], index: 0 }],
    usageMetadata: reply && usageFrom(reply),
    responseId,
  });
  const event = (parts: Part[], reply?: Reply): string => sse(undefined, JSON.stringify(chunkOf(parts, reply)));
  return {
    start: () => '',
    open: () => '',
    delta: (part, _index, text) => (part.type === 'call' ? '' : event(prose(part, text))),
    close: () => '',
    finish: (reply) => event(lastParts(reply), reply),
    keepAlive: () => event([{ text: '' }]),
    // Google sends an error as bare JSON. Older clients take one in an event for an empty chunk.
    fail: (message) => JSON.stringify(errorReply(isOverflow(message) ? 400 : 503, message)),
    whole: (reply) => chunkOf([...reply.parts.flatMap((part) => prose(part, part.text)), ...lastParts(reply)], reply),
  };
}
