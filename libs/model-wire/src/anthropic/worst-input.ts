import type { Usage } from '../format.js';
import { listingOf } from '../models.js';
import { blockListsOf, toolNamedBy } from './blocks.js';
import type { Block, Request } from './request.js';

/** The provider's own prompts for tools, thinking and structured output. The one for tools is under 1,000 tokens. */
const HIDDEN_PROMPT_TOKENS = 2000;
/** The provider scales an image down to at most 4,784 tokens. */
const IMAGE_TOKENS = 5000;
/** The markup around one argument of a tool call. */
const ARGUMENT_TOKENS = 16;
/** The spacing that a JSON value may gain when the provider writes it into the prompt. */
const SPACING_TOKENS = 2;
/** Assumed for a model that the catalogue does not list. */
const LARGEST_WINDOW_TOKENS = 1_000_000;

function spacingOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return SPACING_TOKENS;
  return Object.values(value).reduce((sum: number, each) => sum + spacingOf(each), SPACING_TOKENS);
}

/** A tokenizer may normalise text first, which makes a few characters up to eleven times as long. */
function growthOf(json: string): number {
  const wide = json.match(/[\u0080-\uffff]+/g)?.join('') ?? '';
  return Math.max(0, Buffer.byteLength(wide.normalize('NFKC')) - Buffer.byteLength(wide));
}

/** The tokens that a block may take beyond its bytes. Negative where its bytes overstate it. */
function correctionOf(block: Block): number {
  switch (block.type) {
    case 'image':
      return IMAGE_TOKENS - block.source.data.length;
    case 'thinking':
      // The signature holds the full thinking, encrypted, and the model reads that in place of the text.
      return -Math.min(block.thinking.length, block.signature.length);
    case 'tool_use':
      return spacingOf(block.input) + ARGUMENT_TOKENS * Object.keys(block.input).length;
    default:
      return 0;
  }
}

/** A PDF's pages and text are compressed, and citations add markup to each sentence. */
function outgrowsItsBytes(block: Block): boolean {
  return block.type === 'document' && (block.source.type === 'base64' || block.citations?.enabled === true);
}

/**
 * An upper bound on the input that a request can be billed for, given its JSON and that JSON's size.
 *
 * A token covers at least one byte, so text has no more tokens than bytes. The bound starts from the size of the whole
 * JSON: no field can be overlooked, and the keys and punctuation of each message and block outweigh the few tokens that
 * frame it. The constants above add what the provider adds. Input past the model's context window is refused unbilled,
 * so the window caps the bound, and is the bound where bytes prove nothing.
 */
export function worstInput(request: Request, model: string, json: string, bytes: number): Usage {
  const blocks = blockListsOf(request).flat();
  let tokens = bytes + growthOf(json) + HIDDEN_PROMPT_TOKENS + spacingOf([request.tools, request.output_config]);
  let toolTokens: Map<string, number> | undefined;
  for (const block of blocks) {
    tokens += correctionOf(block);
    const name = toolNamedBy(block);
    if (name === undefined) continue;
    toolTokens ??= new Map(
      request.tools?.map((tool) => [tool.name, Buffer.byteLength(JSON.stringify(tool)) + spacingOf(tool)]),
    );
    tokens += toolTokens.get(name) ?? 0;
  }

  const window = listingOf('anthropic', model).context_window ?? Math.max(LARGEST_WINDOW_TOKENS, tokens);
  // Quotes inside a string are escaped, so the text of a message cannot look like either of these.
  const cached = json.includes('"cache_control":{');
  const forAnHour = cached && json.includes('"ttl":"1h"');
  const bound = blocks.some(outgrowsItsBytes) ? window : Math.min(window, tokens);
  return {
    input_tokens: cached ? 0 : bound,
    cache_write_tokens: cached && !forAnHour ? bound : 0,
    cache_write_1h_tokens: forAnHour ? bound : 0,
    cache_read_tokens: 0,
    output_tokens: 0,
  };
}
