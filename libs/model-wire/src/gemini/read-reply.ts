import type { GenerateContentResponse, Part } from '@google/genai';
import { z } from 'zod';
import type { Decoder, Metered, Stop } from '../pivot/reply.js';
import { splitUsage, tokenCount } from '../usage.js';

const STOPS: Record<string, Stop> = {
  STOP: 'end',
  MAX_TOKENS: 'length',
  SAFETY: 'refusal',
  RECITATION: 'refusal',
  BLOCKLIST: 'refusal',
  PROHIBITED_CONTENT: 'refusal',
  SPII: 'refusal',
};

/** A figure of zero is left out. */
const count = tokenCount.default(0);
const reported = z.object({
  usageMetadata: z.object({
    promptTokenCount: tokenCount,
    toolUsePromptTokenCount: count,
    cachedContentTokenCount: count,
    candidatesTokenCount: count,
    thoughtsTokenCount: count,
  }),
});

export function meteredOf(reply: unknown): Metered | undefined {
  const figures = reported.safeParse(reply).data?.usageMetadata;
  if (!figures) return undefined;
  const input = figures.promptTokenCount + figures.toolUsePromptTokenCount;
  const output = figures.candidatesTokenCount + figures.thoughtsTokenCount;
  const usage = splitUsage(input, { cached_tokens: figures.cachedContentTokenCount }, output);
  return { usage, reasoning_tokens: figures.thoughtsTokenCount };
}

export const decoder: Decoder = (emit) => {
  let answering = false;
  let stopped = false;

  function read({ text = '', thought, thoughtSignature: signature, functionCall: call }: Part): void {
    if (thought) emit({ type: 'thought', text });
    // Google does not need the signature at the end of a text, and a thought there would break up the agent's answer.
    if (signature && (call || !answering))
      emit({ type: 'seal', seal: { origin: 'google', kind: 'thoughtSignature', text: '', signature } });
    if (!thought) emit({ type: 'text', text });
    answering ||= !thought && text !== '';
    if (!call) return;
    emit({ type: 'call', id: call.id, name: call.name ?? '' });
    emit({ type: 'arguments', text: JSON.stringify(call.args ?? {}) });
  }

  return ({ data }) => {
    const chunk = JSON.parse(data) as GenerateContentResponse & { error?: { message: string } };
    if (chunk.error) return emit({ type: 'error', message: chunk.error.message });
    const { content, finishReason } = chunk.candidates?.[0] ?? {};
    content?.parts?.forEach(read);

    const stop = chunk.promptFeedback?.blockReason ? 'refusal' : finishReason && (STOPS[finishReason] ?? 'other');
    if (stop) emit({ type: 'stop', stop });
    stopped ||= Boolean(stop);
    const metered = chunk.usageMetadata && meteredOf(chunk);
    if (metered) emit({ type: 'usage', final: stopped, ...metered });
  };
};
