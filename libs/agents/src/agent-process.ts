import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk';
import { HarnessError, messageOf } from '@harness/contracts';
import type { Log } from '@harness/platform';
import type { SandboxProcess } from '@harness/sandbox';

const STDERR_TAIL_CHARS = 1000;
const MAX_LOGGED_CHARS = 200;
const EXIT_WAIT_MS = 500;
const NEWLINE = 0x0a;
const OPEN_BRACE = 0x7b;

/**
 * An error with this code is sent as its message alone. The agents that need it show the model `String(error)`, which
 * for an error object is "[object Object]".
 */
export const BARE_ERROR = 1;

/** An agent's process as a stream of JSON objects, one a line. The ACP SDK splits frames at line feeds, and caps each at 32 MiB. */
export class AgentProcess {
  readonly stream: Stream;
  private stderr = '';

  constructor(
    private readonly process: SandboxProcess,
    private readonly log: Log,
  ) {
    process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_CHARS);
      log.debug({ text }, 'agent stderr');
    });
    const output = new WritableStream<Uint8Array>({
      write: (frame) =>
        new Promise((resolve) => process.stdin.write(escapeSeparators(bareError(frame)), () => resolve())),
    });
    this.stream = ndJsonStream(
      output,
      Readable.toWeb(Readable.from(this.loggingNoise(), { objectMode: false })) as ReadableStream<Uint8Array>,
    );
  }

  /** Says why the agent is of no more use, with its own last words. */
  async failure(doing: string, cause: unknown): Promise<HarnessError> {
    if (cause instanceof HarnessError) return cause;
    const code = await Promise.race([this.process.exited, delay(EXIT_WAIT_MS, undefined, { ref: false })]);
    const what =
      code === undefined ? describeError(cause) : code === null ? 'it was killed' : `it exited with code ${code}`;
    const said = this.stderr.trim() && ` Its last output: ${this.stderr.trim()}`;
    return new HarnessError(
      'agent_failed',
      `The agent failed while ${doing}: ${what}. Send a message to try again.${said}`,
    );
  }

  private async *loggingNoise(): AsyncGenerator<Buffer> {
    let atLineStart: boolean = true;
    for await (const chunk of this.process.stdout as AsyncIterable<Buffer>) {
      // One line a chunk at most, so that a flood does not become a flood of logs.
      let start: number = atLineStart ? 0 : chunk.indexOf(NEWLINE) + 1 || chunk.length;
      while (chunk[start] === OPEN_BRACE || chunk[start] === NEWLINE)
        start = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      if (start < chunk.length) {
        const [line] = chunk.toString('utf8', start, start + MAX_LOGGED_CHARS).split('\n');
        this.log.warn({ line }, 'skipped agent output that is not JSON');
      }
      atLineStart = chunk.at(-1) === NEWLINE;
      yield chunk;
    }
  }
}

function bareError(frame: Uint8Array): string {
  const text = new TextDecoder().decode(frame);
  const message = JSON.parse(text) as { error?: { code: number; message: string } };
  return message.error?.code === BARE_ERROR
    ? `${JSON.stringify({ ...message, error: message.error.message })}\n`
    : text;
}

/** An agent that reads with `node:readline` would end a line at either character. */
function escapeSeparators(frame: string): string {
  return frame.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}

/** An ACP error's message is often only its class, with the cause in `data.details`. */
export function describeError(error: unknown): string {
  const details = (error as { data?: { details?: unknown } } | undefined)?.data?.details;
  return typeof details === 'string' ? details : messageOf(error).replace(/^Internal error: /, '');
}
