import type { ModelRequest, ToolResult } from './script.js';

/** What the agents add to the user's side of a conversation. */
const ADDED = [
  /\n*<(system-reminder|environment_context|turn_aborted|session_context|hook_context)>[^]*?<\/\1>\n*/g,
  /^\[Request interrupted by user[^\]]*\]\n*/g,
  /^# AGENTS\.md instructions[^]*?<\/INSTRUCTIONS>\n*/g,
];

/** A step of a conversation in any format. Neighbouring `model` entries are one reply. */
export type Entry = 'model' | { typed: string[] } | { result: string[]; is_error?: boolean | undefined };

export type Conversation = Omit<ModelRequest, 'format' | 'body' | 'headers' | 'closed'>;

function withoutAdditions(texts: string[]): string[] {
  return texts.map((text) => ADDED.reduce((rest, added) => rest.replace(added, ''), text).trim()).filter(Boolean);
}

export function conversationOf(entries: Entry[], tools: { name: string }[]): Conversation {
  const prompts: string[] = [];
  let results: ToolResult[] = [];
  let step = 0;
  for (const [at, entry] of entries.entries()) {
    if (entry === 'model') step += entries[at - 1] === 'model' ? 0 : 1;
    else if ('result' in entry)
      results.push({ text: withoutAdditions(entry.result).join('\n'), is_error: entry.is_error ?? false });
    else {
      const typed = withoutAdditions(entry.typed);
      prompts.push(...typed);
      if (typed.length > 0) [step, results] = [0, []];
    }
  }
  const names = tools.map(({ name }) => name);
  return { prompt: prompts.at(-1) ?? '', prompts, step, results, tools: names, side: names.length === 0 };
}

export function textsIn(parts: object[]): string[] {
  return parts.flatMap((part) => ('text' in part && typeof part.text === 'string' ? [part.text] : []));
}
