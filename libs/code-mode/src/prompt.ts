import type { Catalogue } from './catalogue.js';
import { declarations } from './describe.js';
import type { ProgramOutcome } from './program.js';

const NAMES_CHARS = 500;

const RULES = `Write TypeScript with top-level await and return. Only the result and console.log come back, so filter \
data in the program and return little. There is no import, fetch, process or Intl. Run independent calls with \
Promise.all. A failed call throws an Error with a code, such as "refused" or "invalid_input"; "unknown" means that it \
may have taken effect.`;

const DISCOVERY = `Look a function up before you first call it:
await codemode.search("a few words") // [{ path, kind, description }]
await codemode.describe("a.path") // its TypeScript declaration; also takes a namespace or a list
await codemode.run("name", input) // runs a snippet that search found`;

export interface PromptOptions {
  /** The namespaces and functions to declare in full. The others are only named. */
  inline?: readonly string[];
  /** Whether top-level variables reach the next program. */
  persistent?: boolean;
}

/** Tells a model how to write programs. Without `inline`, it stays under 500 tokens however large the catalogue is. */
export function promptFor(catalogue: Catalogue, { inline = [], persistent = true }: PromptOptions = {}): string {
  const shown = catalogue.filter(({ path }) => inline.some((name) => path === name || path.startsWith(`${name}.`)));
  const counts = new Map<string, number>();
  for (const { path } of catalogue.filter((entry) => !shown.includes(entry))) {
    const root = path.split('.')[0]!;
    counts.set(root, (counts.get(root) ?? 0) + 1);
  }
  let room = NAMES_CHARS;
  const names = [...counts]
    .map(([root, count]) => `${root} (${count})`)
    .filter((name) => (room -= name.length + 2) >= 0);
  if (names.length < counts.size) names.push(`and ${counts.size - names.length} more`);
  return [
    persistent ? `${RULES} Top-level variables and functions stay for later programs.` : RULES,
    declarations(shown),
    counts.size > 0 ? `Globals to search, with how many functions each has: ${names.join(', ')}.` : '',
    DISCOVERY,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** An outcome as a model reads it. */
export function outcomeText(outcome: ProgramOutcome): string {
  const logs = outcome.logs.length > 0 ? `Logs:\n${outcome.logs.join('\n')}\n\n` : '';
  switch (outcome.status) {
    case 'completed': {
      const text = typeof outcome.result === 'string' ? outcome.result : JSON.stringify(outcome.result);
      return logs + text + (outcome.truncated ? '\n[The result is cut. Return less.]' : '');
    }
    case 'failed':
      return logs + outcome.error.message;
    case 'diverged':
      return logs + outcome.message;
    case 'suspended':
      return `${logs}The program is waiting for a call.`;
  }
}
