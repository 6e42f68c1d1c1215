import type { Json } from '../catalogue.js';
import type { Limits, Variables } from '../program.js';

const NAMES_SHOWN = 20;

/** What a program leaves behind, within its limits: logs, variables and a result. */
export class Output {
  private readonly logs: string[] = [];
  private log_chars = 0;
  /** By name, as JSON. A variable that could not be saved has no text. */
  private readonly changed = new Map<string, string | undefined>();

  constructor(
    private readonly limits: Limits,
    private readonly before: Variables,
  ) {}

  log(line: string): void {
    const room = this.limits.log_chars - this.log_chars;
    if (room < 0) return;
    this.log_chars += line.length + 1;
    this.logs.push(line.slice(0, room).toWellFormed());
    if (line.length >= room) this.logs.push(`[Logs are cut at ${this.limits.log_chars} characters.]`);
  }

  takeLogs(): string[] {
    return this.logs.splice(0);
  }

  keep(name: string, text: string | undefined): void {
    this.changed.set(name, text);
  }

  result(text: string): { result: Json; truncated: boolean; variables: Variables } {
    const truncated = text.length > this.limits.result_chars;
    if (truncated) this.keep('last_result', JSON.stringify(JSON.parse(text), untagged));
    const result = truncated ? text.slice(0, this.limits.result_chars).toWellFormed() : JSON.parse(text);
    return { result, truncated, variables: this.variables() };
  }

  variables(): Variables {
    const old = Object.entries(this.before).map(([name, value]) => [name, JSON.stringify(value)] as const);
    const smallestFirst = [...new Map([...old, ...this.changed])].sort(
      ([, a], [, b]) => (a?.length ?? 0) - (b?.length ?? 0),
    );
    const kept: [string, Json][] = [];
    const dropped: string[] = [];
    let room = this.limits.variable_chars;
    for (const [name, text] of smallestFirst) {
      if (text !== undefined) room -= name.length + text.length;
      if (text !== undefined && room >= 0) kept.push([name, JSON.parse(text)]);
      else dropped.push(name);
    }
    if (dropped.length > 0) {
      const names = dropped.slice(0, NAMES_SHOWN).join(', ');
      this.logs.push(`[Not kept for later programs (too large, not plain data, or named like a global): ${names}]`);
    }
    return Object.fromEntries(kept);
  }
}

/** Escapes data that looks like one of the guest codec's tagged values, as the codec itself does. */
function untagged(_key: string, part: Json): Json {
  const looksTagged = typeof part === 'object' && part !== null && '$saved_as' in part;
  return looksTagged ? { $saved_as: 'object', value: Object.entries(part) } : part;
}
