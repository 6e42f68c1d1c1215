import type { Settings } from '@harness/platform';
import type { Backend } from './format.js';
import { listingOf, parseModel } from './models.js';

type Table = Settings['models'];

/** What a model takes. The fields are described in the settings. */
export type Rules = Required<Omit<Table[string], 'context_tokens'>> & Pick<Table[string], 'context_tokens'>;

const DEFAULTS: Rules = {
  max_output_tokens: 128_000,
  default_output_tokens: 32_000,
  image_tokens: 50_000,
  thinking: 'effort',
  sampling: false,
  forced_tools: true,
  limit_field: 'max_tokens',
};

/** A provider's first row describes its newest models, so that one that is not listed is likely to work. */
const BUILT_IN: Table = {
  'anthropic/*': { image_tokens: 5000 },
  'anthropic/claude-3*': { max_output_tokens: 8192, thinking: 'none', sampling: true },
  'anthropic/claude-haiku-4*': { max_output_tokens: 64_000, thinking: 'budget', sampling: true },
  'anthropic/claude-sonnet-4*': { max_output_tokens: 64_000, thinking: 'budget', sampling: true },
  'anthropic/claude-sonnet-4-6*': { max_output_tokens: 128_000, thinking: 'effort' },
  'anthropic/claude-sonnet-5-5*': { forced_tools: false },
  'anthropic/claude-opus-4-0*': { max_output_tokens: 32_000, thinking: 'budget' },
  'anthropic/claude-opus-4-1*': { max_output_tokens: 32_000, thinking: 'budget' },
  'anthropic/claude-opus-4-2025*': { max_output_tokens: 32_000, thinking: 'budget' },
  'anthropic/claude-opus-4-5*': { max_output_tokens: 64_000, thinking: 'budget' },
  'openai/gpt-4*': { max_output_tokens: 16_384, thinking: 'none', sampling: true },
  'openai/gpt-4.1*': { max_output_tokens: 32_768, context_tokens: 1_047_576 },
  'openai/gpt-5.5*': { context_tokens: 1_050_000 },
  'openai/o*': { max_output_tokens: 100_000 },
  'google/*': { max_output_tokens: 65_536, context_tokens: 1_048_576, image_tokens: 10_000, sampling: true },
  'google/gemini-2.0*': { max_output_tokens: 8192, thinking: 'none' },
  'google/gemini-2.5*': { thinking: 'budget' },
  'compatible/*': { max_output_tokens: 16_384, thinking: 'none', sampling: true },
};

/** The rows that name a model, or a start of its name and `*`. The most exact comes last. */
function rowsFor(name: string, table: Table): Table[string][] {
  const starts = Object.keys(table).filter((key) => key.endsWith('*') && name.startsWith(key.slice(0, -1)));
  return [...starts.sort((a, b) => a.length - b.length), name].map((key) => table[key] ?? {});
}

/** Looks up `PROVIDER/MODEL`, with the user's own rules over the built-in ones. Throws `unknown_model`. */
export function backendOf(name: string, own: Table): Backend {
  const { provider, model } = parseModel(name);
  const listed = { ...DEFAULTS, context_tokens: listingOf(provider, model).context_window };
  return { provider, model, rules: Object.assign(listed, ...rowsFor(name, BUILT_IN), ...rowsFor(name, own)) };
}
