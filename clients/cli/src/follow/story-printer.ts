import { plural, visibleLine, type Entry } from '@harness/client';
import { MAIN_LANE, oneLine, visible } from '@harness/contracts';
import { decisionText } from '../text/decision.js';
import { failureText } from '../text/failure.js';
import { indent, paint } from '../text/style.js';

const LINE_CHARS = 160;
const OUTPUT_LINES = 3;
const ENDINGS = {
  cancelled: 'The turn was cancelled.',
  stopped: 'The turn was stopped.',
  failed: 'The turn failed.',
  unknown: 'The turn was interrupted, and its outcome is unknown.',
};

type TextEntry = Extract<Entry, { complete: boolean }>;
type CallEntry = Extract<Entry, { kind: 'tool_call' }>;
type EndEntry = Extract<Entry, { kind: 'turn_end' }>;

/** Prose is not what runs, so the marks that only pick an emoji's look, and CRLF's CR, are dropped, not spelled out. */
function prose(text: string): string {
  return visible(text.replace(/\uFE0F|\r(?=\n)/g, ''));
}

function callResult({ status, output = '' }: CallEntry): string[] {
  const lines = output.trim() === '' ? [] : output.trim().split('\n');
  const hidden = lines.length - OUTPUT_LINES;
  return [
    ...lines.slice(0, OUTPUT_LINES).map((line) => paint('dim', visibleLine(oneLine(line, LINE_CHARS)))),
    ...(hidden > 0 ? [paint('dim', `… ${plural(hidden, 'more line')}`)] : []),
    ...(status === 'failed' ? [paint('red', 'Failed')] : []),
    ...(status === 'unknown' ? [paint('yellow', 'No result was reported')] : []),
  ].map((line) => `    ${line}`);
}

function lineOf(entry: Exclude<Entry, TextEntry | CallEntry | EndEntry>): string {
  switch (entry.kind) {
    case 'prompt':
      return paint('bold', indent(prose(entry.text), '> '));
    case 'progress':
      return paint('dim', visibleLine(entry.text));
    case 'approval': {
      const { status, summary } = entry.approval;
      return paint(
        'yellow',
        status === 'pending' ? `Needs approval: ${visibleLine(summary)}` : decisionText(entry.approval),
      );
    }
    case 'proposal':
      return paint('dim', `Proposed changes to ${plural(entry.files.length, 'file')}.`);
    case 'proposal_outcome': {
      const merged = entry.outcome === 'applied' && entry.lane !== MAIN_LANE;
      return paint('dim', `The proposal was ${merged ? "merged into its parent's draft" : entry.outcome}.`);
    }
  }
}

/** Prints a transcript as it grows, for a screen on which nothing can be taken back. */
export class StoryPrinter {
  /** How far each unfinished text has come. */
  readonly #texts = new Map<string, { seen: string; unprinted: string }>();
  /** The line that was printed for each running call. */
  readonly #titles = new Map<string, string>();
  readonly #lanes = new Map<string, StoryPrinter>();
  #lastKey?: string;
  #lastMessage = '';
  #midLine = false;
  #held?: Map<string, Entry>;

  /** `lane` is that of the session which is followed. Without `showErrors`, the caller reports why its turn failed. */
  constructor(
    private readonly write: (text: string) => void,
    private readonly lane: string,
    private readonly showErrors: boolean,
  ) {}

  show(entry: Entry): void {
    if (this.#held) this.#held.set(entry.key, entry);
    else if (entry.lane !== this.lane) this.#subagent(entry);
    else if ('complete' in entry) this.#text(entry);
    else if (entry.kind === 'tool_call') this.#call(entry);
    else if (entry.kind === 'turn_end') this.#end(entry);
    else this.line(lineOf(entry));
  }

  line(text: string): void {
    this.endLine();
    this.write(`${text}\n`);
  }

  endLine(): void {
    if (this.#midLine) this.write('\n');
    this.#midLine = false;
    this.#lastKey = undefined;
  }

  /** Keeps the story off the screen while `ask` uses it. */
  async hold<Result>(ask: () => Promise<Result>): Promise<Result> {
    this.endLine();
    const held = (this.#held = new Map<string, Entry>());
    try {
      return await ask();
    } finally {
      this.#held = undefined;
      for (const entry of held.values()) this.show(entry);
    }
  }

  /** Sub-agents work side by side, so each prints whole lines, which begin with its lane. */
  #subagent(entry: Entry): void {
    if ('complete' in entry && (!entry.complete || entry.kind === 'thought')) return;
    let printer = this.#lanes.get(entry.lane);
    if (!printer) {
      const mark = paint('dim', `[${visibleLine(entry.lane)}] `);
      printer = new StoryPrinter((text) => this.#marked(text, mark), entry.lane, true);
      this.#lanes.set(entry.lane, printer);
    }
    printer.show(entry);
    if (entry.kind === 'turn_end' && entry.outcome === 'completed') printer.line(paint('dim', 'Finished.'));
  }

  #marked(text: string, mark: string): void {
    if (text !== '\n') this.line(mark + text.replace(/\n$/, '').replaceAll('\n', `\n${mark}`));
  }

  #text({ key, kind, text, complete, added: latest }: TextEntry): void {
    const { seen, unprinted } = this.#texts.get(key) ?? { seen: '', unprinted: '' };
    const continues = !complete || text.startsWith(seen);
    const unseen = latest?.length === text.length - seen.length ? latest : text.slice(seen.length);
    const fresh = continues ? unprinted + unseen : text;
    // Half of a surrogate pair or of a CRLF waits for its other half.
    const ready = complete ? fresh : fresh.replace(/[\ud800-\udbff\r]$/, '');
    const added = prose(ready);
    if (added !== '') {
      if (this.#lastKey !== key || !continues) this.endLine();
      this.write(kind === 'message' ? added : paint(kind === 'thought' ? 'dim' : 'yellow', added));
      this.#midLine = !added.endsWith('\n');
      this.#lastKey = key;
    }
    if (kind === 'message' && complete) this.#lastMessage = text.trim();
    if (complete) this.#texts.delete(key);
    else this.#texts.set(key, { seen: text, unprinted: fresh.slice(ready.length) });
  }

  #end({ outcome, answer = '', error }: EndEntry): void {
    const streamed = this.#lastMessage !== '' && answer.trim().endsWith(this.#lastMessage);
    this.#lastMessage = '';
    if (answer !== '' && !streamed) this.line(prose(answer));
    if (outcome !== 'completed') this.line(paint('yellow', ENDINGS[outcome]));
    if (error && this.showErrors) this.line(failureText(error));
  }

  #call(call: CallEntry): void {
    const title = `${paint('cyan', '•')} ${visibleLine(oneLine(call.title, LINE_CHARS))}`;
    const result = call.status === 'running' ? [] : callResult(call);
    // A result repeats its call's title if something else came between them.
    if (this.#titles.get(call.key) !== title || (result.length > 0 && this.#lastKey !== call.key)) {
      this.line(title);
      this.#lastKey = call.key;
    }
    for (const line of result) this.line(line);
    if (call.status === 'running') this.#titles.set(call.key, title);
    else this.#titles.delete(call.key);
  }
}
