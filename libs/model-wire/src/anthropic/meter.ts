import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { z } from 'zod';
import type { Meter, Usage } from '../format.js';
import { readJson } from './read-json.js';

/** Far more than the longest reply. Past it the meter stops reading, and the reply counts as cut. */
const MAX_HELD_BYTES = 16_000_000;
const SHORTEST_DELTA = '{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":""}}'.length;

const count = z.int().min(0);
const reported = z.object({
  input_tokens: count.nullish(),
  cache_creation_input_tokens: count.nullish(),
  cache_creation: z.object({ ephemeral_1h_input_tokens: count.nullish() }).nullish(),
  cache_read_input_tokens: count.nullish(),
  output_tokens: count.nullish(),
});
const wholeReply = z.object({ usage: reported.extend({ output_tokens: count }) });
const messageStart = z.object({ message: z.object({ usage: reported }) });
const messageDelta = wholeReply.extend({ delta: z.object({ stop_reason: z.string().nullish() }) });

/** Figures are cumulative, and one that is null or absent stands as it was. Undefined while the input is unknown. */
function update(before: Usage | undefined, now: z.output<typeof reported>): Usage | undefined {
  const input_tokens = now.input_tokens ?? before?.input_tokens;
  if (input_tokens === undefined) return undefined;
  const forAnHour = now.cache_creation?.ephemeral_1h_input_tokens ?? before?.cache_write_1h_tokens ?? 0;
  const written = now.cache_creation_input_tokens ?? (before?.cache_write_tokens ?? 0) + forAnHour;
  return {
    input_tokens,
    cache_write_tokens: Math.max(0, written - forAnHour),
    cache_write_1h_tokens: forAnHour,
    cache_read_tokens: now.cache_read_input_tokens ?? before?.cache_read_tokens ?? 0,
    output_tokens: now.output_tokens ?? 0,
  };
}

class StreamMeter implements Meter {
  ended = false;
  output_seen = 0;
  #usage: Usage | undefined;
  #isFinal = false;
  #overflowed = false;
  readonly #parser = createParser({
    maxBufferSize: MAX_HELD_BYTES,
    onEvent: (event) => this.#read(event),
    onError: ({ type }) => (this.#overflowed ||= type === 'max-buffer-size-exceeded'),
  });

  get input(): Usage | undefined {
    return this.#usage && { ...this.#usage, output_tokens: 0 };
  }

  feed(chunk: Buffer): void {
    // Only ASCII is read, and in Latin-1 a length is a count of bytes wherever the chunks were split.
    if (!this.#overflowed) this.#parser.feed(chunk.toString('latin1'));
  }

  final(): Usage | undefined {
    return this.#isFinal ? this.#usage : undefined;
  }

  #read({ event, data }: EventSourceMessage): void {
    if (event === 'content_block_delta') this.output_seen += Math.max(1, data.length - SHORTEST_DELTA);
    else if (event === 'content_block_start') this.output_seen += data.length;
    else if (event === 'message_stop' || event === 'error') this.ended = true;
    else if (event === 'message_start')
      this.#usage = update(undefined, readJson(messageStart, data)?.message.usage ?? {});
    else if (event === 'message_delta') {
      const { usage, delta } = readJson(messageDelta, data) ?? {};
      if (usage) this.#usage = update(this.#usage, usage);
      this.#isFinal = Boolean(delta?.stop_reason);
      this.output_seen = Math.max(this.output_seen, usage?.output_tokens ?? 0);
    }
  }
}

class BodyMeter implements Meter {
  output_seen = 0;
  #text = '';
  #usage: Usage | undefined;

  get input(): Usage | undefined {
    const usage = this.final();
    return usage && { ...usage, output_tokens: 0 };
  }

  get ended(): boolean {
    return this.final() !== undefined;
  }

  feed(chunk: Buffer): void {
    this.output_seen += chunk.length;
    if (this.output_seen <= MAX_HELD_BYTES) this.#text += chunk.toString('latin1');
  }

  final(): Usage | undefined {
    return (this.#usage ??= update(undefined, readJson(wholeReply, this.#text)?.usage ?? {}));
  }
}

export function meter(streamed: boolean): Meter {
  return streamed ? new StreamMeter() : new BodyMeter();
}
