import { outputLimit } from '../bounds.js';
import type { Backend } from '../format.js';
import {
  isImage,
  takeSampling,
  THINKING_TOKENS,
  type Conversation,
  type Media,
  type Part,
  type Text,
} from '../pivot/conversation.js';
import type { Block, Request } from './request.js';

const MIN_THINKING_TOKENS = 1024;
const CHOICES = { auto: 'auto', none: 'none', required: 'any' };

function contentBlockOf(part: Text | Media): Extract<Block, { type: 'text' | 'image' | 'document' }> {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const source = { type: 'base64', media_type: part.media_type, data: part.data } as const;
  return isImage(part) ? { type: 'image', source } : { type: 'document', source };
}

function blockOf(part: Part): Block {
  switch (part.type) {
    case 'thought': {
      const { kind, text, signature } = part.seal;
      return kind === 'redacted_thinking'
        ? { type: kind, data: signature }
        : { type: 'thinking', thinking: text, signature };
    }
    case 'call':
      return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
    case 'result': {
      const content = part.content.length > 0 ? part.content.map(contentBlockOf) : undefined;
      return { type: 'tool_result', tool_use_id: part.id, content, is_error: part.is_error || undefined };
    }
    default:
      return contentBlockOf(part);
  }
}

function thinkingOf(conversation: Conversation, { rules }: Backend): Request['thinking'] {
  const { effort, tool_choice, max_output_tokens, left_out } = conversation;
  if (!effort) return undefined;
  if (rules.thinking === 'effort') return { type: 'adaptive', display: 'summarized' };
  const budget_tokens = Math.min(THINKING_TOKENS[effort], Math.floor(outputLimit(max_output_tokens, rules) / 2));
  const forced = tool_choice !== 'auto' && tool_choice !== 'none';
  if (budget_tokens >= MIN_THINKING_TOKENS && !forced) return { type: 'enabled', budget_tokens };
  left_out.push('thinking');
  return undefined;
}

function choiceOf({ tool_choice: choice, one_call_at_most }: Conversation): Request['tool_choice'] {
  const single = one_call_at_most && choice !== 'none' && { disable_parallel_tool_use: true };
  return { ...(typeof choice === 'object' ? { type: 'tool', ...choice } : { type: CHOICES[choice] }), ...single };
}

/**
 * Other providers cache by themselves, so their agents mark nothing. This marks the end of the instructions, the end of
 * this request, and the end of the last one, which the provider would not find from more than 20 blocks away.
 */
function markCache(prefix: object | undefined, messages: { content: Block[] }[]): void {
  for (const block of [prefix, messages.at(-3)?.content.at(-1), messages.at(-1)?.content.at(-1)])
    if (block) Object.assign(block, { cache_control: { type: 'ephemeral' } });
}

export function write(conversation: Conversation, backend: Backend): Request {
  const { json, effort } = conversation;
  // Anthropic enforces only a narrow kind of schema, and refuses the others.
  const shape =
    json && !json.strict ? [`Reply with nothing but JSON that fits this schema: ${JSON.stringify(json.schema)}`] : [];
  const system = [...conversation.system, ...shape].map((text) => ({ type: 'text' as const, text }));
  const tools = conversation.tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema }));
  const messages = conversation.turns.map(({ role, parts }) => ({ role, content: parts.map(blockOf) }));
  // A lone question with no tools is never continued, so writing it to the cache would only cost more.
  if (tools.length > 0 || messages.length > 1) markCache(system.at(-1) ?? tools.at(-1), messages);

  const thinking = thinkingOf(conversation, backend);
  const output_config = {
    ...(thinking?.type === 'adaptive' && { effort }),
    ...(json?.strict && { format: { type: 'json_schema', schema: json.schema } }),
  };
  const { temperature } = thinking ? takeSampling(conversation) : takeSampling(conversation, 'temperature');
  return {
    stream: true,
    max_tokens: conversation.max_output_tokens,
    ...(system.length > 0 && { system }),
    messages,
    ...(tools.length > 0 && { tools, tool_choice: choiceOf(conversation) }),
    thinking,
    ...(Object.keys(output_config).length > 0 && { output_config }),
    temperature: temperature && Math.min(temperature, 1),
    stop_sequences: conversation.stop_sequences,
  };
}
