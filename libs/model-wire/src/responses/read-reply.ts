import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { Decoder, Metered, Stop } from '../pivot/reply.js';
import { inputDetails, splitUsage, tokenCount } from '../usage.js';

const STOPS: Record<string, Stop> = { max_output_tokens: 'length', content_filter: 'refusal' };

const reported = z.object({
  usage: z.object({
    input_tokens: tokenCount,
    input_tokens_details: inputDetails,
    output_tokens: tokenCount,
    output_tokens_details: z.object({ reasoning_tokens: tokenCount.nullish() }).nullish(),
  }),
});

export function meteredOf(response: unknown): Metered | undefined {
  const usage = reported.safeParse(response).data?.usage;
  return (
    usage && {
      usage: splitUsage(usage.input_tokens, usage.input_tokens_details, usage.output_tokens),
      reasoning_tokens: usage.output_tokens_details?.reasoning_tokens ?? 0,
    }
  );
}

export const decoder: Decoder = (emit) => {
  /** How much of the current item has come as deltas. Its done event has the rest, and from some servers all of it. */
  let streamed = 0;
  let calling: string | undefined;

  function delta(type: 'text' | 'thought' | 'arguments', text: string): void {
    streamed += text.length;
    emit({ type, text });
  }

  function open(item: ResponseOutputItem): void {
    if (item.type !== 'function_call' || item.call_id === calling) return;
    calling = item.call_id;
    emit({ type: 'call', id: item.call_id, name: item.name });
  }

  function close(item: ResponseOutputItem): void {
    open(item);
    if (item.type === 'function_call') delta('arguments', item.arguments.slice(streamed));
    else if (item.type === 'message') {
      const text = item.content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('');
      delta('text', text.slice(streamed));
    } else if (item.type === 'reasoning') {
      const { id, summary, encrypted_content: signature } = item;
      const text = summary.map((part) => part.text).join('\n\n');
      if (streamed === 0) delta('thought', text);
      if (signature) emit({ type: 'seal', seal: { origin: 'openai', kind: item.type, id, text, signature } });
    }
    [streamed, calling] = [0, undefined];
  }

  function end(response: Response, stop: Stop | undefined): void {
    const metered = meteredOf(response);
    if (metered) emit({ type: 'usage', final: true, ...metered });
    emit(stop ? { type: 'stop', stop } : { type: 'error', message: response.error?.message ?? '' });
  }

  return ({ data }) => {
    const event = JSON.parse(data) as ResponseStreamEvent;
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        return delta('text', event.delta);
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        return delta('thought', event.delta);
      case 'response.reasoning_summary_part.added':
        return delta('thought', event.summary_index > 0 ? '\n\n' : '');
      case 'response.function_call_arguments.delta':
      case 'response.custom_tool_call_input.delta':
        return delta('arguments', event.delta);
      case 'response.output_item.added':
        return open(event.item);
      case 'response.output_item.done':
        return close(event.item);
      case 'response.completed':
        return end(event.response, 'end');
      case 'response.incomplete':
        return end(event.response, STOPS[event.response.incomplete_details?.reason ?? ''] ?? 'other');
      case 'response.failed':
        return end(event.response, undefined);
      case 'error':
        // The API nests the message, though its schema does not.
        return emit({ type: 'error', message: (event as { error?: Error }).error?.message ?? event.message });
      default:
    }
  };
};
