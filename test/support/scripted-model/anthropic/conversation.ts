import type { ModelRequest, ToolResult } from '../script.js';
import type { Block, MessagesBody } from './schema.js';

/** What Claude Code adds to the user's side of a conversation. */
const ADDED = /\n*<system-reminder>[^]*?<\/system-reminder>\n*|^\[Request interrupted by user[^\]]*\]\n*/g;

function textsIn(blocks: Block[]): string[] {
  return blocks.map((block) => (block.type === 'text' ? block.text.replace(ADDED, '').trimEnd() : '')).filter(Boolean);
}

export function conversationOf(body: MessagesBody): Omit<ModelRequest, 'body' | 'headers' | 'closed'> {
  const prompts: string[] = [];
  let results: ToolResult[] = [];
  let step = 0;
  for (const [at, { role, content }] of body.messages.entries()) {
    if (role === 'assistant' && body.messages[at - 1]?.role !== role) step++;
    if (role !== 'user') continue;
    for (const block of content)
      if (block.type === 'tool_result')
        results.push({ text: textsIn(block.content).join('\n'), is_error: block.is_error ?? false });
    const typed = textsIn(content);
    prompts.push(...typed);
    if (typed.length > 0) [step, results] = [0, []];
  }
  const tools = body.tools.map(({ name }) => name);
  return { prompt: prompts.at(-1) ?? '', prompts, step, results, tools, side: tools.length === 0 };
}
