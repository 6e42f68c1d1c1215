import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Decoder, Metered, ReplyEvent, Stop } from '../pivot/reply.js';
import type { Seal } from '../pivot/seal.js';
import { inputDetails, splitUsage, tokenCount } from '../usage.js';

/** The format has no field for reasoning. Servers use one of these. */
export const THOUGHT_FIELDS = ['reasoning_content', 'reasoning'] as const;

type Delta = ChatCompletionChunk.Choice.Delta & Partial<Record<(typeof THOUGHT_FIELDS)[number], string | null>>;

const STOPS: Record<string, Stop> = {
  stop: 'end',
  eos: 'end',
  tool_calls: 'end',
  length: 'length',
  content_filter: 'refusal',
};

const reported = z.object({
  prompt_tokens: tokenCount,
  prompt_tokens_details: inputDetails,
  completion_tokens: tokenCount,
  completion_tokens_details: z.object({ reasoning_tokens: tokenCount.nullish() }).nullish(),
  total_tokens: tokenCount.nullish(),
});

function meteredOf(figures: z.output<typeof reported>): Metered {
  // Some servers count reasoning only in the total.
  const output = Math.max(figures.completion_tokens, (figures.total_tokens ?? 0) - figures.prompt_tokens);
  return {
    usage: splitUsage(figures.prompt_tokens, figures.prompt_tokens_details, output),
    reasoning_tokens: figures.completion_tokens_details?.reasoning_tokens ?? 0,
  };
}

export const decoder: Decoder = (emit) => {
  let seal: Seal | undefined;
  let stopped = false;
  /** The fragments of calls may interleave. Those of the first go out at once, and all that follows it waits. */
  const waiting: ReplyEvent[][] = [];
  const calls = new Map<number, { id?: string; add(event: ReplyEvent): void }>();

  function nextInLine(): (event: ReplyEvent) => void {
    if (calls.size === 0) return emit;
    const events: ReplyEvent[] = [];
    waiting.push(events);
    return (event) => events.push(event);
  }

  function endThought(): void {
    if (seal) nextInLine()({ type: 'seal', seal });
    seal = undefined;
  }

  function read(delta: Delta): void {
    const kind = THOUGHT_FIELDS.find((field) => delta[field]);
    if (kind) {
      (seal ??= { origin: 'compatible', kind, text: '', signature: '' }).text += delta[kind];
      nextInLine()({ type: 'thought', text: delta[kind]! });
    }
    const text = delta.content || delta.refusal;
    if (text || delta.tool_calls?.length) endThought();
    if (text) nextInLine()({ type: 'text', text });

    for (const { index, id, function: { name, arguments: json } = {} } of delta.tool_calls ?? []) {
      let call = calls.get(index);
      // Some servers give every call the same index.
      if (!call || (id && name && id !== call.id)) {
        calls.set(index, (call = { id, add: nextInLine() }));
        call.add({ type: 'call', id, name: name ?? '' });
      }
      call.add({ type: 'arguments', text: json ?? '' });
    }
  }

  return ({ data }) => {
    if (data === '[DONE]') return;
    const chunk = JSON.parse(data) as Partial<ChatCompletionChunk> & { error?: { message: string } | string };
    if (chunk.error)
      return emit({ type: 'error', message: typeof chunk.error === 'string' ? chunk.error : chunk.error.message });
    const { delta, finish_reason } = chunk.choices?.[0] ?? {};
    if (delta) read(delta);
    if (finish_reason) {
      endThought();
      for (const event of waiting.splice(0).flat()) emit(event);
      emit({ type: 'stop', stop: STOPS[finish_reason] ?? 'other' });
      stopped = true;
    }
    const figures = chunk.usage && reported.safeParse(chunk.usage).data;
    if (figures) emit({ type: 'usage', final: stopped, ...meteredOf(figures) });
  };
};
