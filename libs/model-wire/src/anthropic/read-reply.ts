import type { ContentBlock, RawContentBlockDelta, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { Decoder, Stop } from '../pivot/reply.js';
import type { Seal } from '../pivot/seal.js';
import { tokenCount, type Usage } from '../usage.js';

const STOPS: Record<string, Stop> = {
  end_turn: 'end',
  stop_sequence: 'end',
  tool_use: 'end',
  max_tokens: 'length',
  model_context_window_exceeded: 'context',
  refusal: 'refusal',
};

const reported = z.object({
  input_tokens: tokenCount.nullish(),
  cache_creation_input_tokens: tokenCount.nullish(),
  cache_creation: z.object({ ephemeral_1h_input_tokens: tokenCount.nullish() }).nullish(),
  cache_read_input_tokens: tokenCount.nullish(),
  output_tokens: tokenCount.optional(),
});
const wholeReply = z.object({ usage: reported.required({ output_tokens: true }) });

/** Figures are cumulative, and one that is null or absent stands as it was. Undefined while the input is unknown. */
function update(before: Usage | undefined, now: z.output<typeof reported> | undefined): Usage | undefined {
  const input_tokens = now?.input_tokens ?? before?.input_tokens;
  if (!now || input_tokens === undefined) return undefined;
  const forAnHour = now.cache_creation?.ephemeral_1h_input_tokens ?? before?.cache_write_1h_tokens ?? 0;
  const written = now.cache_creation_input_tokens ?? (before?.cache_write_tokens ?? 0) + forAnHour;
  return {
    input_tokens,
    cache_write_tokens: Math.max(0, written - forAnHour),
    cache_write_1h_tokens: forAnHour,
    cache_read_tokens: now.cache_read_input_tokens ?? before?.cache_read_tokens ?? 0,
    output_tokens: now.output_tokens ?? 0,
  };
}

export function usageOf(reply: unknown): Usage | undefined {
  return update(undefined, wholeReply.safeParse(reply).data?.usage);
}

export const decoder: Decoder = (emit) => {
  let usage: Usage | undefined;
  let stop: Stop = 'other';
  let seal: Seal | undefined;

  function meter(figures: unknown, final: boolean, reasoning_tokens = 0): void {
    const now = update(usage, reported.safeParse(figures).data);
    if (now) emit({ type: 'usage', usage: (usage = now), final, reasoning_tokens });
  }

  function open(block: ContentBlock): void {
    if (block.type === 'text') emit({ type: 'text', text: block.text });
    else if (block.type === 'tool_use') emit({ type: 'call', id: block.id, name: block.name });
    else if (block.type === 'thinking') seal = { origin: 'anthropic', kind: block.type, text: '', signature: '' };
    else if (block.type === 'redacted_thinking')
      seal = { origin: 'anthropic', kind: block.type, text: '', signature: block.data };
  }

  function grow(delta: RawContentBlockDelta): void {
    if (delta.type === 'text_delta') emit({ type: 'text', text: delta.text });
    else if (delta.type === 'input_json_delta') emit({ type: 'arguments', text: delta.partial_json });
    else if (delta.type === 'signature_delta' && seal) seal.signature += delta.signature;
    else if (delta.type === 'thinking_delta' && seal) {
      seal.text += delta.thinking;
      emit({ type: 'thought', text: delta.thinking });
    }
  }

  return ({ data }) => {
    const event = JSON.parse(data) as RawMessageStreamEvent | { type: 'error'; error: { message: string } };
    if (event.type === 'content_block_delta') grow(event.delta);
    else if (event.type === 'content_block_start') open(event.content_block);
    else if (event.type === 'content_block_stop') {
      if (seal?.signature) emit({ type: 'seal', seal });
      seal = undefined;
    } else if (event.type === 'message_start') meter(event.message.usage, false);
    else if (event.type === 'message_delta') {
      const { stop_reason } = event.delta;
      stop = STOPS[stop_reason ?? ''] ?? 'other';
      meter(
        event.usage,
        Boolean(stop_reason) && 'output_tokens' in event.usage,
        event.usage.output_tokens_details?.thinking_tokens,
      );
    } else if (event.type === 'message_stop') emit({ type: 'stop', stop });
    else if (event.type === 'error') emit({ type: 'error', message: event.error.message });
  };
};
