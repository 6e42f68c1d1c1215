import type { ContentBlockParam, ToolResultBlockParam, ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Variables } from '@harness/code-mode';
import type { Aggregate, EventsOf } from '@harness/event-store';

const MAX_CONTEXT_VALUES = 20;

export interface Message {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

/** All that a replay needs but the journal. */
export interface Program {
  /** Counts a session's programs from 1. */
  number: number;
  /** Names the tool call that holds it, or with no model, its turn. */
  origin: string;
  code: string;
  seed: string;
  started_at_ms: number;
}

export interface Report {
  ok: boolean;
  text: string;
}

export interface Conversation {
  messages: Message[];
  /** The latest turn that it was told of, and what the user has said in it. */
  turn?: { id: string; said: string[] };
  /** The size of `messages` up to the latest reply, by the provider's count. */
  tokens: number;
  variables: Variables;
  /** Long messages, which programs read in place of the model. */
  context: Record<string, string>;
  /** The latest one. It is under way until it has a report. */
  program?: Program & { report?: Report };
  replies: number;
  events: number;
}

export type ConversationEvent = EventsOf<{
  'conversation.told': { turn: string; text: string; context?: Record<string, string> };
  'conversation.replied': { content: ContentBlockParam[]; tokens: number };
  'conversation.answered': { call: string; report: Report };
  'conversation.compacted': { messages: Message[] };
  'program.started': Program;
  'program.ended': { report: Report; changed: Variables; removed: string[] };
}>;

function withUserBlock(messages: Message[], block: ContentBlockParam): Message[] {
  const last = messages.at(-1);
  if (last?.role !== 'user') return [...messages, { role: 'user', content: [block] }];
  return [...messages.slice(0, -1), { role: 'user', content: [...last.content, block] }];
}

function change(state: Conversation, { type, data }: ConversationEvent): Partial<Conversation> {
  switch (type) {
    case 'conversation.told':
      return {
        messages: withUserBlock(state.messages, { type: 'text', text: data.text }),
        turn: { id: data.turn, said: [...(state.turn?.id === data.turn ? state.turn.said : []), data.text] },
        context: Object.fromEntries(Object.entries({ ...state.context, ...data.context }).slice(-MAX_CONTEXT_VALUES)),
      };
    case 'conversation.replied':
      return {
        messages: [...state.messages, { role: 'assistant', content: data.content }],
        tokens: data.tokens,
        replies: state.replies + 1,
      };
    case 'conversation.answered': {
      const { ok, text } = data.report;
      const result: ToolResultBlockParam = { type: 'tool_result', tool_use_id: data.call, is_error: !ok };
      return { messages: withUserBlock(state.messages, text.trim() ? { ...result, content: text } : result) };
    }
    case 'conversation.compacted':
      return { messages: data.messages, tokens: 0 };
    case 'program.started':
      return { program: data };
    case 'program.ended': {
      const kept = Object.entries(state.variables).filter(([name]) => !data.removed.includes(name));
      return {
        program: state.program && { ...state.program, report: data.report },
        variables: { ...Object.fromEntries(kept), ...data.changed },
      };
    }
  }
}

/** What a session's native agent remembers. It is off the timeline, which has the items instead. */
export const conversations: Aggregate<Conversation, ConversationEvent, ConversationEvent> = {
  name: 'conversation',
  long: true,
  initial: { messages: [], tokens: 0, variables: {}, context: {}, replies: 0, events: 0 },
  decide: (event) => [event],
  evolve: (state, event) => ({ ...state, ...change(state, event), events: state.events + 1 }),
};

/** The tool calls of the latest reply that have no result yet. */
export function unansweredCalls({ messages }: Conversation): ToolUseBlockParam[] {
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  const answered = messages[at + 1]?.content.filter((block) => block.type === 'tool_result') ?? [];
  const calls = messages[at]?.content.filter((block) => block.type === 'tool_use') ?? [];
  return calls.filter(({ id }) => !answered.some(({ tool_use_id }) => tool_use_id === id));
}

export function textIn({ content }: Pick<Message, 'content'>): string {
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n');
}
