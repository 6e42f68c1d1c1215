import type { StopReason } from '@anthropic-ai/sdk/resources/messages';
import { isOverflow } from '../errors.js';
import { inputOf } from '../pivot/conversation.js';
import {
  hasCalls,
  sealsOf,
  type Metered,
  type Reply,
  type ReplyPart,
  type ReplyWriter,
  type Stop,
} from '../pivot/reply.js';
import { packSeals } from '../pivot/seal.js';
import { typedEvent } from '../sse.js';
import { NO_USAGE } from '../usage.js';
import type { Request } from './request.js';

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

const STOPS: Record<Stop, StopReason> = {
  end: 'end_turn',
  length: 'max_tokens',
  context: 'model_context_window_exceeded',
  refusal: 'refusal',
  other: 'pause_turn',
};

export function errorReply(status: number, words: string): { type: 'error'; error: object } {
  const type = ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
  const reworded = status === 400 && isOverflow(words) && !words.startsWith('prompt is too long');
  return { type: 'error', error: { type, message: reworded ? `prompt is too long: ${words}` : words } };
}

function blockOf(part: ReplyPart): object {
  if (part.type === 'text') return { type: 'text', text: part.text, citations: null };
  if (part.type === 'thought') return { type: 'thinking', thinking: part.text, signature: packSeals(sealsOf([part])) };
  return { type: 'tool_use', id: part.id, name: part.name, input: inputOf(part.text) };
}

function deltaOf({ type }: ReplyPart, text: string): object {
  if (type === 'text') return { type: 'text_delta', text };
  return type === 'thought'
    ? { type: 'thinking_delta', thinking: text }
    : { type: 'input_json_delta', partial_json: text };
}

function usageFrom({ usage, reasoning_tokens }: Metered): object {
  return {
    input_tokens: usage.input_tokens,
    cache_creation_input_tokens: usage.cache_write_tokens + usage.cache_write_1h_tokens,
    cache_read_input_tokens: usage.cache_read_tokens,
    output_tokens: usage.output_tokens,
    output_tokens_details: { thinking_tokens: reasoning_tokens },
  };
}

function endOf(reply: Reply): object {
  return { stop_reason: reply.stop === 'end' && hasCalls(reply) ? 'tool_use' : STOPS[reply.stop], stop_sequence: null };
}

const event = (type: string, fields?: object): string => typedEvent({ type, ...fields });

export function writer({ model }: Request, id: string): ReplyWriter {
  const head = { id: `msg_${id}`, type: 'message', role: 'assistant', model };
  // Other providers give their usage only at the end.
  const usage = usageFrom({ usage: NO_USAGE, reasoning_tokens: 0 });
  return {
    start: () =>
      event('message_start', { message: { ...head, content: [], stop_reason: null, stop_sequence: null, usage } }),
    open(part, index) {
      const content_block = part.type === 'thought' ? { type: 'thinking', thinking: '', signature: '' } : blockOf(part);
      return event('content_block_start', { index, content_block });
    },
    delta: (part, index, text) => event('content_block_delta', { index, delta: deltaOf(part, text) }),
    close(part, index) {
      const closing = event('content_block_stop', { index });
      if (part.type !== 'thought') return closing;
      const delta = { type: 'signature_delta', signature: packSeals(sealsOf([part])) };
      return event('content_block_delta', { index, delta }) + closing;
    },
    finish: (reply) => event('message_delta', { delta: endOf(reply), usage: usageFrom(reply) }) + event('message_stop'),
    keepAlive: () => event('ping'),
    fail: (message) => typedEvent(errorReply(isOverflow(message) ? 400 : 529, message)),
    retries_only_drops: true,
    whole: (reply) => ({ ...head, content: reply.parts.map(blockOf), ...endOf(reply), usage: usageFrom(reply) }),
  };
}
