import type {
  ChatCompletionContentPart as Content,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam as Message,
} from 'openai/resources/chat/completions';
import {
  dataUrl,
  isImage,
  mediaOf,
  resultText,
  takeSampling,
  textOf,
  type Conversation,
  type Media,
  type Part,
  type Text,
} from '../pivot/conversation.js';
import { THOUGHT_FIELDS } from './read-reply.js';

export type Request = Omit<ChatCompletionCreateParamsStreaming, 'model'>;

function contentOf(part: Text | Media): Content {
  if (part.type === 'text') return part;
  if (isImage(part)) return { type: 'image_url', image_url: { url: dataUrl(part) } };
  return { type: 'file', file: { file_data: dataUrl(part), filename: 'document.pdf' } };
}

/** A tool's message holds only text, so its media follow in the user's. */
function fromUser(parts: Part[]): Message[] {
  const results = parts.filter((part) => part.type === 'result');
  const said = [
    ...results.flatMap(({ content }) => mediaOf(content)),
    ...parts.filter((part) => part.type === 'text' || part.type === 'media'),
  ];
  // A server for a text-only model may take nothing but a string.
  const content = mediaOf(said).length > 0 ? said.map(contentOf) : textOf(said);
  return [
    ...results.map((result): Message => ({ role: 'tool', tool_call_id: result.id, content: resultText(result) })),
    ...(said.length > 0 ? [{ role: 'user' as const, content }] : []),
  ];
}

function fromAssistant(parts: Part[]): Message {
  const calls = parts
    .filter((part) => part.type === 'call')
    .map(({ id, name, input }) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
    }));
  // Some servers want a model's reasoning back while it uses tools, in the field that they sent it in.
  const thoughts = THOUGHT_FIELDS.map((field) => [
    field,
    parts.map((part) => (part.type === 'thought' && part.seal.kind === field ? part.seal.text : '')).join('') ||
      undefined,
  ]);
  const content = textOf(parts) || null;
  return {
    role: 'assistant',
    content,
    ...(calls.length > 0 && { tool_calls: calls, ...Object.fromEntries(thoughts) }),
  };
}

export function write(conversation: Conversation): Request {
  const { system, tools, tool_choice: choice, json } = conversation;
  return {
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      ...(system.length > 0 ? [{ role: 'system' as const, content: system.join('\n\n') }] : []),
      ...conversation.turns.flatMap(({ role, parts }) => (role === 'user' ? fromUser(parts) : fromAssistant(parts))),
    ],
    ...(tools.length > 0 && {
      tools: tools.map(({ schema, ...tool }) => ({ type: 'function', function: { ...tool, parameters: schema } })),
      tool_choice: typeof choice === 'object' ? { type: 'function', function: { name: choice.name } } : choice,
      ...(conversation.one_call_at_most && { parallel_tool_calls: false }),
    }),
    max_tokens: conversation.max_output_tokens,
    reasoning_effort: conversation.effort,
    stop: conversation.stop_sequences,
    response_format: json && { type: 'json_schema', json_schema: { name: 'reply', ...json } },
    ...takeSampling(conversation, 'temperature', 'top_p'),
  };
}
