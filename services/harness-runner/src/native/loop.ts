import type {
  ContentBlockParam,
  Message as Reply,
  Tool,
  ToolUseBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import type { Guidance } from '@harness/agents';
import { HarnessError, messageOf, type TextItem } from '@harness/contracts';
import { isOverflow, type Backend } from '@harness/model-wire';
import { newId } from '@harness/platform';
import type { Turn } from '../runs/turn.js';
import { compacted, isTooLong, recordOf, SUMMARY_INSTRUCTIONS, tokenLimit } from './compaction.js';
import {
  textIn,
  unansweredCalls,
  type ConversationEvent,
  type Message,
  type Report,
} from './conversation.aggregate.js';
import type { Memory } from './memory.js';
import type { Listener, Model } from './model.js';
import { EXECUTE, type Programs } from './programs.js';
import { framed, systemPrompt } from './prompts.js';

const CACHED = { cache_control: { type: 'ephemeral' } } as const;
const SUMMARY_TOKENS = 8000;
const NO_WORDS = '(No answer.)';
const NOT_RUN: Report = { ok: false, text: 'This program was not run, because its turn ended first.' };
const CUT_OFF: Report = {
  ok: false,
  text: 'Your reply was cut off, so this program was not run. Write a shorter one.',
};
const MISCALLED: Report = { ok: false, text: `The only tool is ${EXECUTE}, and it takes {"code": "a program"}.` };

export interface LoopParts {
  model: Model;
  backend: Backend;
  memory: Memory;
  programs: Programs;
  tool: Tool;
  guidance: Guidance;
}

function answered(call: string, report: Report): ConversationEvent {
  return { type: 'conversation.answered', data: { call, report } };
}

/** Marks the end of the last two user messages: one reads what the last request cached, and one caches the rest. */
function withCacheMarks(messages: Message[]): Message[] {
  return messages.map(({ role, content }, at) => {
    if (role !== 'user' || at < messages.length - 3) return { role, content };
    return { role, content: [...content.slice(0, -1), { ...content.at(-1), ...CACHED } as ContentBlockParam] };
  });
}

/** One turn with a model. Each step follows from the stored conversation alone, so it can begin anywhere. */
export class Loop {
  /** The text that has been streamed, by item. */
  private readonly streamed = new Map<string, number>();
  private readonly limit: number;

  constructor(
    private readonly parts: LoopParts,
    private readonly turn: Turn,
    private readonly signal: AbortSignal,
  ) {
    this.limit = tokenLimit(parts.backend.rules.context_tokens);
  }

  /** Gives the answer. The budget and the run's bounds end a model that never gives one. */
  async run(text: string): Promise<string> {
    const { memory } = this.parts;
    if (memory.conversation.turn?.id !== this.turn.id) await this.begin(text);
    for (;;) {
      this.signal.throwIfAborted();
      const [call] = unansweredCalls(memory.conversation);
      const last = memory.conversation.messages.at(-1)!;
      if (call) await memory.remember([answered(call.id, await this.execute(call))]);
      else if (last.role === 'assistant') return textIn(last);
      else await this.think();
    }
  }

  private async begin(text: string): Promise<void> {
    const { memory } = this.parts;
    const { program } = memory.conversation;
    const left = unansweredCalls(memory.conversation).map(({ id }) =>
      answered(id, (program?.origin === this.originOf(id) && program.report) || NOT_RUN),
    );
    await memory.remember([...left, this.told(text)]);
  }

  private told(text: string): ConversationEvent {
    const { guidance, memory } = this.parts;
    const message = framed(guidance.expand(text), `message_${memory.conversation.events + 1}`);
    return { type: 'conversation.told', data: { turn: this.turn.id, ...message } };
  }

  /** Some servers give the same id to a call in every reply. */
  private originOf(call: string): string {
    return `${this.parts.memory.conversation.replies}:${call}`;
  }

  private async execute({ id, name, input }: ToolUseBlockParam): Promise<Report> {
    const { code } = input as { code?: unknown };
    if (name !== EXECUTE || typeof code !== 'string') return MISCALLED;
    return this.parts.programs.run(this.originOf(id), code, this.turn, this.signal);
  }

  private async think(): Promise<void> {
    const { memory } = this.parts;
    if (isTooLong(memory.conversation, this.limit)) await this.compact(this.limit);
    for (const { turn, text } of this.turn.takeOffers()) {
      await memory.remember([this.told(text)], [], this.turn.context.record.job({ type: 'take', turn }));
    }
    const reply = await this.ask().catch(async (error: unknown) => {
      if (!isOverflow(messageOf(error))) throw error;
      await this.compact(Math.min(this.limit, Math.max(memory.conversation.tokens, SUMMARY_TOKENS)));
      return this.ask();
    });
    await this.keep(reply);
  }

  private ask(): Promise<Reply> {
    const { model, backend, memory, tool, guidance } = this.parts;
    const request = {
      model: backend.model,
      max_tokens: Math.min(backend.rules.default_output_tokens, backend.rules.max_output_tokens),
      system: [
        { type: 'text' as const, text: systemPrompt(this.turn.context.draft.cwd, guidance.instructions), ...CACHED },
      ],
      tools: [tool],
      messages: withCacheMarks(memory.conversation.messages),
    };
    const listener: Listener = ({ reply, block, kind, text }) => {
      const item = `${reply}-${block}`;
      const offset = this.streamed.get(item) ?? 0;
      this.streamed.set(item, offset + text.length);
      this.turn.delta({ item, kind, offset, text });
    };
    return model.ask(request, this.signal, listener);
  }

  private async keep({ id, content: blocks, usage, stop_reason }: Reply): Promise<void> {
    const items = blocks.flatMap((block, at): TextItem[] => {
      if (block.type === 'thinking') return [{ id: `${id}-${at}`, kind: 'thought', text: block.thinking }];
      return block.type === 'text' ? [{ id: `${id}-${at}`, kind: 'message', text: block.text }] : [];
    });
    // A provider refuses a blank text, and a reply with nothing in it, when they are sent back.
    const content = blocks.flatMap((block): ContentBlockParam[] => {
      if (block.type === 'text') return block.text.trim() ? [{ type: 'text', text: block.text }] : [];
      if (block.type === 'tool_use') return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }];
      return block.type === 'thinking' || block.type === 'redacted_thinking' ? [block] : [];
    });
    const calls = content.filter((block) => block.type === 'tool_use');
    if (calls.length === 0 && !textIn({ content })) content.push({ type: 'text', text: NO_WORDS });
    const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    const tokens = usage.input_tokens + cached + usage.output_tokens;
    const whole = stop_reason === 'tool_use' || stop_reason === 'end_turn';
    await this.parts.memory.remember(
      [
        { type: 'conversation.replied', data: { content, tokens } },
        ...(whole ? [] : calls.map((call) => answered(call.id, CUT_OFF))),
      ],
      items.filter(({ text }) => text.trim()).flatMap((item) => this.turn.completionOf(item)),
    );
  }

  private async compact(limit: number): Promise<void> {
    const { model, backend, memory } = this.parts;
    const request = {
      model: backend.model,
      max_tokens: Math.min(SUMMARY_TOKENS, Math.ceil(limit / 4), backend.rules.max_output_tokens),
      system: SUMMARY_INSTRUCTIONS,
      messages: [{ role: 'user' as const, content: recordOf(memory.conversation, limit) }],
    };
    const summary = textIn((await model.ask(request, this.signal)) as Message);
    if (!summary.trim())
      throw new HarnessError('agent_failed', 'The model gave no summary. Send a message to try again.');
    const notice = { id: newId(), kind: 'notice', text: 'The conversation grew long, and was summarized.' } as const;
    await memory.remember(
      [{ type: 'conversation.compacted', data: { messages: compacted(memory.conversation, summary, limit) } }],
      this.turn.completionOf(notice),
    );
  }
}
