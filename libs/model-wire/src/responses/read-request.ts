import {
  effortOfLevel,
  inlinePart,
  inputOf,
  lateInstruction,
  namesIn,
  textPart,
  type Conversation,
  type Media,
  type Text,
  type Tool,
  type Turn,
} from '../pivot/conversation.js';
import { unpackThoughts } from '../pivot/seal.js';
import { DATA_URL, type Content, type Item, type OwnTool, type Request } from './request.js';
import { fullName, toolsOf } from './tools.js';

function contentOf(content: string | Content[]): (Text | Media)[] {
  if (typeof content === 'string') return [textPart(content)];
  return content.map((part) => {
    if (part.type === 'refusal') return textPart(part.refusal);
    if ('text' in part) return textPart(part.text);
    const url = part.type === 'input_image' ? part.image_url : part.file_data;
    const [head, media_type] = DATA_URL.exec(url)!;
    return inlinePart(media_type!, url.slice(head.length));
  });
}

function turnOf(item: Item): Turn {
  if ('output' in item) {
    const content = contentOf(item.output);
    return { role: 'user', parts: [{ type: 'result', id: item.call_id, content, is_error: false }] };
  }
  if ('call_id' in item) {
    const input = item.type === 'function_call' ? inputOf(item.arguments) : { input: item.input };
    return { role: 'assistant', parts: [{ type: 'call', id: item.call_id, name: fullName(item), input }] };
  }
  if (item.type === 'reasoning') return { role: 'assistant', parts: unpackThoughts(item.encrypted_content) };
  if (item.type === 'additional_tools') return { role: 'user', parts: [] };
  const parts = contentOf(item.content);
  if (item.role === 'user' || item.role === 'assistant') return { role: item.role, parts };
  return { role: 'user', parts: parts.map((part) => (part.type === 'text' ? lateInstruction(part.text) : part)) };
}

/** A freeform tool becomes a function of one string. */
function toolOf(tool: OwnTool): Tool {
  const head = { name: fullName(tool), description: tool.description ?? undefined };
  if (tool.type === 'function') return { ...head, schema: tool.parameters ?? {} };
  const { syntax, definition } = tool.format ?? {};
  const grammar = definition ? ` It must match this ${syntax} grammar:\n${definition}` : '';
  const input = { type: 'string', description: `The tool's whole freeform input, as raw text.${grammar}` };
  return { ...head, schema: { type: 'object', properties: { input }, required: ['input'] } };
}

/** The instructions that come before anything was said, and the items from there on. */
function splitInstructions(items: Item[]): { system: string[]; rest: Item[] } {
  const system: string[] = [];
  for (const [at, item] of items.entries()) {
    if (item.type === 'additional_tools') continue;
    const instructs = 'content' in item && (item.role === 'developer' || item.role === 'system');
    const parts = instructs ? contentOf(item.content) : undefined;
    if (!parts?.every((part) => part.type === 'text')) return { system, rest: items.slice(at) };
    system.push(...parts.map(({ text }) => text));
  }
  return { system, rest: [] };
}

export function read(request: Request): Conversation {
  const { reasoning, text, tool_choice, truncation } = request;
  const { system, rest } = splitInstructions(request.input);
  const { type = 'text', schema = { type: 'object' }, strict } = text?.format ?? {};
  return {
    system: [request.instructions ?? '', ...system],
    turns: rest.map(turnOf),
    tools: toolsOf(request).map(toolOf),
    tool_choice: tool_choice ?? 'auto',
    one_call_at_most: request.parallel_tool_calls === false,
    max_output_tokens: request.max_output_tokens ?? undefined,
    effort: reasoning && reasoning.effort !== 'none' ? effortOfLevel(reasoning.effort ?? 'medium') : undefined,
    sampling: { temperature: request.temperature ?? undefined, top_p: request.top_p ?? undefined },
    json: type === 'text' ? undefined : { schema, strict: strict ?? false },
    left_out: namesIn({ verbosity: text?.verbosity, truncation }),
  };
}
