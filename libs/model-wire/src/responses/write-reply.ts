import type { ResponseOutputItem, ResponseStreamEvent, ResponseUsage } from 'openai/resources/responses/responses';
import { inputTokensOf } from '../cost.js';
import { isOverflow } from '../errors.js';
import { inputOf } from '../pivot/conversation.js';
import type { Metered, Reply, ReplyPart, ReplyWriter, Stop } from '../pivot/reply.js';
import { packSeals } from '../pivot/seal.js';
import { typedEvent } from '../sse.js';
import type { Request } from './request.js';
import { fullName, toolsOf } from './tools.js';

const REASONS: Partial<Record<Stop, string>> = {
  length: 'max_output_tokens',
  context: 'max_output_tokens',
  refusal: 'content_filter',
};

const ID_PREFIXES = { text: 'msg', thought: 'rs', call: 'fc' };

function codeOf(status: number, message: string): string | null {
  if (status === 429) return 'rate_limit_exceeded';
  if (status >= 500) return 'server_error';
  return isOverflow(message) ? 'context_length_exceeded' : null;
}

export function errorReply(status: number, message: string): object {
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  return {
    error: { message, type: status === 429 ? 'rate_limit_error' : type, param: null, code: codeOf(status, message) },
  };
}

function usageFrom({ usage, reasoning_tokens }: Metered): ResponseUsage {
  const input_tokens = inputTokensOf(usage);
  const cache_write_tokens = usage.cache_write_tokens + usage.cache_write_1h_tokens;
  return {
    input_tokens,
    input_tokens_details: { cached_tokens: usage.cache_read_tokens, cache_write_tokens },
    output_tokens: usage.output_tokens,
    output_tokens_details: { reasoning_tokens },
    total_tokens: input_tokens + usage.output_tokens,
  };
}

export class ResponsesWriter implements ReplyWriter {
  private sequence = 0;
  private readonly tools: Map<string, ReturnType<typeof toolsOf>[number]>;

  constructor(
    private readonly request: Request,
    private readonly id: string,
    private readonly now_ms: number,
  ) {
    this.tools = new Map(toolsOf(request).map((tool) => [fullName(tool), tool]));
  }

  start(): string {
    return this.event('response.created', { response: this.response({ status: 'in_progress' }) });
  }

  open(part: ReplyPart, index: number): string {
    const item = this.itemOf(part, index, 'in_progress');
    const added = this.event('response.output_item.added', { output_index: index, item });
    if (part.type !== 'text') return added;
    const empty = { type: 'output_text', text: '', annotations: [] };
    return added + this.about(part, index, 'response.content_part.added', { content_index: 0, part: empty });
  }

  delta(part: ReplyPart, index: number, delta: string): string {
    if (part.type === 'text')
      return this.about(part, index, 'response.output_text.delta', { content_index: 0, delta, logprobs: [] });
    // A freeform input is inside a JSON string, and goes out once that can be read.
    if (part.type === 'call')
      return this.isFreeform(part) ? '' : this.about(part, index, 'response.function_call_arguments.delta', { delta });
    const empty = { summary_index: 0, part: { type: 'summary_text', text: '' } };
    const first =
      part.text.length === delta.length ? this.about(part, index, 'response.reasoning_summary_part.added', empty) : '';
    return first + this.about(part, index, 'response.reasoning_summary_text.delta', { summary_index: 0, delta });
  }

  close(part: ReplyPart, index: number): string {
    const item = this.itemOf(part, index, 'completed');
    const { text } = part;
    let events = '';
    if (item.type === 'message') {
      events += this.about(part, index, 'response.output_text.done', { content_index: 0, text, logprobs: [] });
      events += this.about(part, index, 'response.content_part.done', { content_index: 0, part: item.content[0] });
    } else if (item.type === 'reasoning' && text) {
      events += this.about(part, index, 'response.reasoning_summary_text.done', { summary_index: 0, text });
      events += this.about(part, index, 'response.reasoning_summary_part.done', {
        summary_index: 0,
        part: item.summary[0],
      });
    } else if (item.type === 'function_call') {
      events += this.about(part, index, 'response.function_call_arguments.done', { name: item.name, arguments: text });
    } else if (item.type === 'custom_tool_call') {
      events += this.about(part, index, 'response.custom_tool_call_input.delta', { delta: item.input });
      events += this.about(part, index, 'response.custom_tool_call_input.done', { input: item.input });
    }
    return events + this.event('response.output_item.done', { output_index: index, item });
  }

  finish(reply: Reply): string {
    return this.event(reply.stop === 'end' ? 'response.completed' : 'response.incomplete', {
      response: this.whole(reply),
    });
  }

  keepAlive(started: boolean): string {
    // OpenAI's SDK refuses a stream that does not begin with `response.created`.
    return started ? this.event('keepalive', {}) : ':\n\n';
  }

  fail(message: string): string {
    const error = { code: codeOf(isOverflow(message) ? 400 : 500, message), message };
    return this.event('response.failed', { response: this.response({ status: 'failed', error }) });
  }

  whole(reply: Reply): object {
    return this.response({
      status: reply.stop === 'end' ? 'completed' : 'incomplete',
      incomplete_details: reply.stop === 'end' ? null : { reason: REASONS[reply.stop] },
      output: reply.parts.map((part, index) => this.itemOf(part, index, 'completed')),
      usage: usageFrom(reply),
    });
  }

  private response(fields: object): object {
    const head = { id: `resp_${this.id}`, object: 'response', created_at: Math.floor(this.now_ms / 1000) };
    return { ...head, model: this.request.model, error: null, incomplete_details: null, output: [], ...fields };
  }

  private itemOf(part: ReplyPart, index: number, status: 'in_progress' | 'completed'): ResponseOutputItem {
    const id = this.itemId(part, index);
    const { text } = part;
    if (part.type === 'text') {
      const content = text ? [{ type: 'output_text' as const, text, annotations: [] }] : [];
      return { type: 'message', id, role: 'assistant', status, content };
    }
    if (part.type === 'thought') {
      const summary = text ? [{ type: 'summary_text' as const, text }] : [];
      return { type: 'reasoning', id, summary, encrypted_content: part.seal && packSeals([part.seal]) };
    }
    const tool = this.tools.get(part.name);
    const call = { id, call_id: part.id, name: tool?.name ?? part.name, namespace: tool?.namespace, status };
    if (tool?.type !== 'custom') return { type: 'function_call', ...call, arguments: text };
    const { input } = inputOf(text);
    return { type: 'custom_tool_call', ...call, input: typeof input === 'string' ? input : text };
  }

  private isFreeform(part: ReplyPart): boolean {
    return part.type === 'call' && this.tools.get(part.name)?.type === 'custom';
  }

  private itemId(part: ReplyPart, index: number): string {
    return `${this.isFreeform(part) ? 'ctc' : ID_PREFIXES[part.type]}_${this.id}_${index}`;
  }

  private about(part: ReplyPart, index: number, type: ResponseStreamEvent['type'], fields: object): string {
    return this.event(type, { item_id: this.itemId(part, index), output_index: index, ...fields });
  }

  private event(type: ResponseStreamEvent['type'] | 'keepalive', fields: object): string {
    const event = { type, sequence_number: this.sequence++, ...fields };
    return typedEvent(event);
  }
}
