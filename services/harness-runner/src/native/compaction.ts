import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { clip } from './clip.js';
import type { Conversation, Message } from './conversation.aggregate.js';

/** A longer conversation costs more for each step than a summary loses, however large the model's window is. */
const MAX_TOKENS = 150_000;
const UNKNOWN_WINDOW_TOKENS = 128_000;
/** Low, so that an estimate from it errs on the large side. */
const CHARS_A_TOKEN = 3;
const BLOCK_CHARS = 8000;

export const SUMMARY_INSTRUCTIONS =
  "You are given the record of a coding agent's conversation, which has grown too long. Write the notes from which " +
  'the agent will go on without it: what the user asked for, in their words where those matter; what is done, with ' +
  'the files and commands; what was learned and what failed; what its variables hold; and what is left.';

/** The size at which a conversation is compacted. */
export function tokenLimit(window_tokens = UNKNOWN_WINDOW_TOKENS): number {
  return Math.min(MAX_TOKENS, Math.floor(window_tokens * 0.7));
}

function estimate(messages: Message[]): number {
  return JSON.stringify(messages).length / CHARS_A_TOKEN;
}

export function isTooLong({ messages, tokens }: Conversation, limit: number): boolean {
  return tokens > 0 && tokens + estimate(messages.slice(-1)) > limit;
}

function lineOf(role: Message['role'], block: ContentBlockParam): string[] {
  if (block.type === 'text') return [`[${role}]\n${block.text}`];
  if (block.type === 'tool_use') return [`[program]\n${JSON.stringify(block.input)}`];
  return block.type === 'tool_result' && typeof block.content === 'string' ? [`[result]\n${block.content}`] : [];
}

/** The conversation as plain text that fits in `limit` tokens, even if the conversation itself no longer does. */
export function recordOf({ messages }: Conversation, limit: number): string {
  const lines = messages.flatMap(({ role, content }) => content.flatMap((block) => lineOf(role, block)));
  return clip(lines.map((line) => clip(line, BLOCK_CHARS)).join('\n\n'), limit * 2);
}

/** The summary, then word for word what the user said in this turn, and the latest program with its result if it is small. */
export function compacted({ messages, turn, variables }: Conversation, summary: string, limit: number): Message[] {
  const latest = messages.slice(-2);
  const keep = latest[1]?.content.some(({ type }) => type === 'tool_result') && estimate(latest) < limit / 4;
  const kept = keep ? latest : [];
  const repeated = new Set(kept[1]?.content.flatMap((block) => (block.type === 'text' ? block.text : [])));
  const names = clip(Object.keys(variables).join(', '), 2000) || 'none';
  const notes = `<system-reminder>Your notes on the conversation so far:\n\n${summary}\n\nVariables: ${names}.</system-reminder>`;
  const texts = [notes, ...(turn?.said ?? []).filter((text) => !repeated.has(text))];
  return [{ role: 'user', content: texts.map((text) => ({ type: 'text', text })) }, ...kept];
}
