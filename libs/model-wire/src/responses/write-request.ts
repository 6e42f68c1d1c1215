import {
  dataUrl,
  isImage,
  mediaOf,
  resultText,
  takeSampling,
  type Conversation,
  type Media,
  type Part,
  type Text,
  type Turn,
} from '../pivot/conversation.js';
import type { Content, Item, Request } from './request.js';

function contentOf(part: Text | Media): Content {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  if (isImage(part)) return { type: 'input_image', image_url: dataUrl(part), detail: 'high' };
  return { type: 'input_file', file_data: dataUrl(part), filename: 'document.pdf' };
}

function itemOf(part: Part, role: Turn['role']): Item {
  switch (part.type) {
    case 'thought': {
      const { id, text, signature } = part.seal;
      return {
        type: 'reasoning',
        id,
        summary: text ? [{ type: 'summary_text', text }] : [],
        encrypted_content: signature,
      };
    }
    case 'call':
      return { type: 'function_call', call_id: part.id, name: part.name, arguments: JSON.stringify(part.input) };
    case 'result': {
      const text = resultText(part);
      const media = mediaOf(part.content).map(contentOf);
      const output = media.length > 0 ? [...(text ? [contentOf({ type: 'text', text })] : []), ...media] : text;
      return { type: 'function_call_output', call_id: part.id, output };
    }
    default:
      return {
        type: 'message',
        role,
        content: role === 'assistant' && part.type === 'text' ? part.text : [contentOf(part)],
      };
  }
}

export function write(conversation: Conversation): Request {
  const { tools, tool_choice: choice, effort, json } = conversation;
  if (conversation.stop_sequences?.length) throw new Error('OpenAI Responses has no stop sequences');
  return {
    stream: true,
    instructions: conversation.system.join('\n\n') || undefined,
    input: conversation.turns.flatMap(({ role, parts }) => parts.map((part) => itemOf(part, role))),
    ...(tools.length > 0 && {
      // Left to itself, the provider makes a schema strict, and with that every optional argument required.
      tools: tools.map(({ schema, ...tool }) => ({ type: 'function', ...tool, parameters: schema, strict: false })),
      tool_choice: typeof choice === 'object' ? { type: 'function', name: choice.name } : choice,
      parallel_tool_calls: !conversation.one_call_at_most,
    }),
    max_output_tokens: conversation.max_output_tokens,
    reasoning: effort && { effort, summary: 'auto' },
    text: json && { format: { type: 'json_schema', name: 'reply', ...json } },
    ...takeSampling(conversation, 'temperature', 'top_p'),
  };
}
