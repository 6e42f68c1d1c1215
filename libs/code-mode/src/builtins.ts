import type { CatalogueEntry, Json, JsonSchema } from './catalogue.js';
import { describe } from './describe.js';
import type { CallOutcome } from './journal.js';
import type { ProgramRequest } from './program.js';
import { searchCatalogue } from './search.js';

export const SLEEP = 'codemode.sleep';

/** The engine answers these itself. They are journaled like any call, since a catalogue can change before a replay. */
export interface Builtin extends CatalogueEntry {
  answer(input: never, request: ProgramRequest, signal: AbortSignal): CallOutcome | Promise<CallOutcome>;
}

export const failed = (code: string, message: string): CallOutcome => ({ status: 'failed', error: { code, message } });
const ok = (value: unknown): CallOutcome => ({ status: 'ok', value: value as Json });

function builtin(path: string, properties: Record<string, JsonSchema>, answer: Builtin['answer']): Builtin {
  const parameters = Object.keys(properties).slice(0, 1);
  const input_schema = { type: 'object', properties, required: parameters };
  return { path, description: '', effect: 'read_only', parameters, input_schema, answer };
}

export const builtins = [
  builtin(
    'codemode.search',
    { query: { type: 'string', maxLength: 1000 }, limit: { type: 'integer', minimum: 1, maximum: 100 } },
    ({ query, limit }: { query: string; limit?: number }, { catalogue, saved }) =>
      ok(searchCatalogue(catalogue, query, { saved, limit })),
  ),
  builtin(
    'codemode.describe',
    {
      target: { type: ['string', 'array'], items: { type: 'string', maxLength: 1000 }, maxLength: 1000, maxItems: 50 },
    },
    ({ target }: { target: string | string[] }, { catalogue, saved }) => ok(describe(catalogue, target, saved)),
  ),
  builtin('codemode.run', { name: { type: 'string' } }, async ({ name }: { name: string }, { host }) => {
    const code = await host.snippet?.(name);
    return code === undefined ? failed('not_found', `No snippet is named "${name}". Try codemode.search.`) : ok(code);
  }),
  builtin(SLEEP, { until_ms: { type: 'number' } }, ({ until_ms }: { until_ms: number }, _request, signal) => {
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => resolve({ status: 'ok' }),
        Math.min(Math.max(0, until_ms - Date.now()), 2 ** 31 - 1),
      );
      signal.addEventListener('abort', () => clearTimeout(timer));
    });
  }),
];
