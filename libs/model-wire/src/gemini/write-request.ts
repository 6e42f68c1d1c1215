import type { Backend } from '../format.js';
import { mediaOf, textOf, type Conversation, type Media, type Part, type Turn } from '../pivot/conversation.js';
import type { Part as GeminiPart, Request } from './request.js';
import { configFor } from './thinking.js';

const MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' };
/** Google's own word for a call that has no signature. Without it, newer models refuse the conversation. */
const UNSIGNED = 'skip_thought_signature_validator';

const inline = ({ media_type, data }: Media): GeminiPart => ({ inlineData: { mimeType: media_type, data } });

function partOf(part: Exclude<Part, { type: 'thought' }>): GeminiPart {
  switch (part.type) {
    case 'text':
      return { text: part.text };
    case 'media':
      return inline(part);
    case 'call':
      return { functionCall: { id: part.id, name: part.name, args: part.input } };
    case 'result': {
      const response = { [part.is_error ? 'error' : 'output']: textOf(part.content) };
      return { functionResponse: { id: part.id, name: part.name!, response } };
    }
  }
}

function contentOf({ role, parts: given }: Turn): Request['contents'][number] {
  // A signature belongs to the part that came after its thought.
  const parts = given.flatMap((part, at) => {
    if (part.type === 'thought') return [];
    const before = given[at - 1];
    return [{ ...partOf(part), ...(before?.type === 'thought' && { thoughtSignature: before.seal.signature }) }];
  });
  const call = parts.find(({ functionCall }) => functionCall);
  if (call && !parts.some(({ thoughtSignature }) => thoughtSignature)) call.thoughtSignature = UNSIGNED;
  // Not every model takes media inside a result.
  const attached = given.flatMap((part) => (part.type === 'result' ? mediaOf(part.content).map(inline) : []));
  return { role: role === 'user' ? role : 'model', parts: [...parts, ...attached] };
}

export function write(conversation: Conversation, { rules }: Backend): Request {
  const { system, tools, tool_choice: choice, sampling, json } = conversation;
  if (conversation.one_call_at_most) conversation.left_out.push('the limit of one tool call');
  return {
    stream: true,
    ...(system.length > 0 && { systemInstruction: { parts: system.map((text) => ({ text })) } }),
    contents: conversation.turns.map(contentOf),
    ...(tools.length > 0 && {
      tools: [
        { functionDeclarations: tools.map(({ schema, ...tool }) => ({ ...tool, parametersJsonSchema: schema })) },
      ],
      toolConfig: {
        functionCallingConfig:
          typeof choice === 'object' ? { mode: 'ANY', allowedFunctionNames: [choice.name] } : { mode: MODES[choice] },
      },
    }),
    generationConfig: {
      maxOutputTokens: conversation.max_output_tokens === 0 ? 1 : conversation.max_output_tokens,
      temperature: sampling.temperature,
      topP: sampling.top_p,
      topK: sampling.top_k,
      stopSequences: conversation.stop_sequences,
      ...(json && { responseMimeType: 'application/json', responseJsonSchema: json.schema }),
      thinkingConfig: configFor(conversation.effort, rules),
    },
  };
}
