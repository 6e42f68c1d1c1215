import type { Tool } from '@anthropic-ai/sdk/resources/messages';
import { promptFor, type Catalogue } from '@harness/code-mode';
import { clip } from './clip.js';
import { EXECUTE } from './programs.js';

/** A longer message goes to the variable `context`, and the model sees its start and its end. */
const INLINE_MESSAGE_CHARS = 20_000;
const EXCERPT_CHARS = 8000;

const LIBRARY_HINT =
  '\n\nlibrary.list() shows what earlier sessions learned of this project. Keep what a later one would need with library.note or library.promote.';

export function executeTool(catalogue: Catalogue): Tool {
  const hint = catalogue.some(({ path }) => path === 'library.note') ? LIBRARY_HINT : '';
  return {
    name: EXECUTE,
    description: `Runs a program. ${promptFor(catalogue, { inline: ['files', 'shell'] })}${hint}`,
    input_schema: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
  };
}

export function systemPrompt(cwd: string, guidance: string): string {
  const role =
    `You are a coding agent. You work in ${cwd}, a private draft of the user's project in a sandbox with no network. ` +
    'The user reads your changes as a patch and decides whether to apply them. ' +
    `You act only through the ${EXECUTE} tool. Do as much as you can in each program, and read a file before you change it. ` +
    'When the task is done, or you cannot go on, answer in plain text.';
  return `${role}\n\n${guidance}`;
}

/** A user's message as the model gets it, and what of it is kept for programs under `name`. */
export function framed(message: string, name: string): { text: string; context?: Record<string, string> } {
  if (message.length <= INLINE_MESSAGE_CHARS) return { text: clip(message, INLINE_MESSAGE_CHARS) };
  const note = `<system-reminder>This message is cut. Programs have all of it as context.${name}.</system-reminder>`;
  return { text: `${clip(message, EXCERPT_CHARS)}\n${note}`, context: { [name]: message } };
}
