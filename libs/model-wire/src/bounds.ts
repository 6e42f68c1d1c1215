import type { Outbound } from './format.js';
import type { Rules } from './rules.js';
import { NO_USAGE, type Usage } from './usage.js';

/** The provider's own prompts for tools, thinking and structured output. The one for tools is under 1,000 tokens. */
const HIDDEN_PROMPT_TOKENS = 2000;
/** The markup around one argument of a tool call. */
const ARGUMENT_TOKENS = 16;
/** The spacing that a JSON value may gain when the provider writes it into the prompt. */
const SPACING_TOKENS = 2;
/** Assumed for a model whose window is not known. */
const LARGEST_WINDOW_TOKENS = 1_050_000;
/** Room for an answer or a tool call of ordinary length. */
const USEFUL_OUTPUT_TOKENS = 4096;
const USUAL_BYTES_A_TOKEN = 4;
const USUAL_MEDIA_TOKENS = 1500;

/** What a request holds that bears on its cost. */
export interface Contents {
  /** All of its input. */
  json: string;
  /** The base64 of each. */
  images: string[];
  /** The base64 of each PDF, or whatever else may take more tokens than it has bytes. */
  documents: string[];
  /** The tokens that it may take beyond its bytes. */
  extra_tokens: number;
  dearest_input: keyof Usage;
  max_output_tokens: number | null | undefined;
  thinking_tokens?: number;
}

export function spacingOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return SPACING_TOKENS;
  return Object.values(value).reduce((sum: number, each) => sum + spacingOf(each), SPACING_TOKENS);
}

/** The tokens that a call's arguments may gain in the prompt. */
export function markupOf(input: object): number {
  return spacingOf(input) + ARGUMENT_TOKENS * Object.keys(input).length;
}

/** A tokenizer may normalise text first, which makes a few characters up to eleven times as long. */
function growthOf(json: string): number {
  const wide = json.match(/[\u0080-\uffff]+/g)?.join('') ?? '';
  return Math.max(0, Buffer.byteLength(wide.normalize('NFKC')) - Buffer.byteLength(wide));
}

const lengthOf = (texts: string[]): number => texts.reduce((sum, text) => sum + text.length, 0);

export function outputLimit(asked: Contents['max_output_tokens'], rules: Rules): number {
  return Math.min(asked ?? rules.default_output_tokens, rules.max_output_tokens);
}

/**
 * Upper bounds on what a request can be billed for.
 *
 * A token covers at least one byte, so text has no more tokens than bytes. The bound starts from the size of the whole
 * JSON: no field can be overlooked, and the keys and punctuation of each message and block outweigh the few tokens that
 * frame it. The constants above add what the provider adds. Input past the model's context window is refused unbilled,
 * so the window caps the bound, and is the bound where bytes prove nothing.
 */
export function boundsOf(contents: Contents, rules: Rules): Omit<Outbound, 'encode' | 'encodeCount'> {
  const { json, images, documents, extra_tokens, thinking_tokens = 0 } = contents;
  const bytes = Buffer.byteLength(json) - lengthOf(images) - lengthOf(documents);
  const tokens = bytes + growthOf(json) + HIDDEN_PROMPT_TOKENS + extra_tokens + images.length * rules.image_tokens;
  const window = rules.context_tokens ?? Math.max(LARGEST_WINDOW_TOKENS, tokens);
  const input = documents.length > 0 ? window : Math.min(window, tokens);
  const output_tokens = outputLimit(contents.max_output_tokens, rules);
  return {
    worst: { ...NO_USAGE, [contents.dearest_input]: input, output_tokens },
    min_output_tokens: Math.min(output_tokens, thinking_tokens + USEFUL_OUTPUT_TOKENS),
    estimated_input_tokens:
      Math.ceil(bytes / USUAL_BYTES_A_TOKEN) + (images.length + documents.length) * USUAL_MEDIA_TOKENS,
  };
}

/** Puts fields in front of a JSON object, so that a request's input is serialised only once. Neither may be empty. */
export function withFields(fields: object, json: string): Buffer {
  return Buffer.from(`${JSON.stringify(fields).slice(0, -1)},${json.slice(1)}`);
}
