import {
  effortOfBudget,
  effortOfLevel,
  inlinePart,
  lateInstruction,
  namesIn,
  textOf,
  textPart,
  type Conversation,
  type Effort,
  type Media,
  type Part,
  type Text,
  type Turn,
} from '../pivot/conversation.js';
import { unpackThoughts } from '../pivot/seal.js';
import { toolNamedBy } from './blocks.js';
import type { Block, Request } from './request.js';

/** Claude Code's note to Anthropic. It changes with each request, and would spoil any other provider's cache. */
const BILLING_NOTE = 'x-anthropic-billing-header:';

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function contentOf(block: Block): (Text | Media)[] {
  switch (block.type) {
    case 'text':
      return [textPart(block.text)];
    case 'image':
    case 'document': {
      const { source } = block;
      if (source.type === 'content') return blocksOf(source.content).flatMap(contentOf);
      return [source.type === 'text' ? textPart(source.data) : inlinePart(source.media_type, source.data)];
    }
    // A deferred tool is offered from the start, so the model needs only to hear of it.
    case 'tool_reference':
    case 'tool_addition':
      return [lateInstruction(`The tool ${toolNamedBy(block)} is available.`)];
    case 'tool_removal':
      return [lateInstruction(`The tool ${toolNamedBy(block)} is no longer available.`)];
    default:
      throw new Error(`a ${block.type} block cannot be translated for this model`);
  }
}

function partsOf(block: Block): Part[] {
  switch (block.type) {
    case 'thinking':
      return unpackThoughts(block.signature);
    case 'redacted_thinking':
      return [];
    case 'tool_use':
      return [{ type: 'call', id: block.id, name: block.name, input: block.input }];
    case 'tool_result': {
      const content = blocksOf(block.content).flatMap(contentOf);
      return [{ type: 'result', id: block.tool_use_id, content, is_error: block.is_error === true }];
    }
    default:
      return contentOf(block);
  }
}

function turnOf({ role, content }: Request['messages'][number]): Turn {
  const parts = blocksOf(content).flatMap((block) => {
    if (role !== 'system' || block.type !== 'text') return partsOf(block);
    return block.text ? [lateInstruction(block.text)] : [];
  });
  return { role: role === 'assistant' ? role : 'user', parts };
}

function effortOf({ thinking, output_config }: Request): Effort | undefined {
  if (!thinking || thinking.type === 'disabled') return undefined;
  if (output_config?.effort) return effortOfLevel(output_config.effort);
  return thinking.budget_tokens ? effortOfBudget(thinking.budget_tokens) : 'high';
}

function choiceOf({ tool_choice: choice }: Request): Conversation['tool_choice'] {
  if (choice?.name) return { name: choice.name };
  if (choice?.type === 'any') return 'required';
  return choice?.type === 'none' ? 'none' : 'auto';
}

export function read(request: Request): Conversation {
  const { temperature, top_p, top_k, context_management } = request;
  const format = request.output_config?.format ?? request.output_format;
  return {
    system: blocksOf(request.system)
      .map((block) => textOf(contentOf(block)))
      .filter((text) => !text.startsWith(BILLING_NOTE)),
    turns: request.messages.map(turnOf),
    tools: (request.tools ?? []).map(({ name, description, input_schema = {} }) => ({
      name,
      description,
      schema: input_schema,
    })),
    tool_choice: choiceOf(request),
    one_call_at_most: request.tool_choice?.disable_parallel_tool_use === true,
    max_output_tokens: request.max_tokens,
    effort: effortOf(request),
    sampling: { temperature, top_p, top_k },
    stop_sequences: request.stop_sequences,
    json: format ? { schema: format.schema, strict: false } : undefined,
    left_out: namesIn({ context_management }),
  };
}
