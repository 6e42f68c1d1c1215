import { StringDecoder } from 'node:string_decoder';
import { messageOf, type Failure } from '@harness/contracts';
import { createParser, type EventSourceMessage, type EventSourceParser } from 'eventsource-parser';
import { z } from 'zod';
import { isOverflow, providerWords } from './errors.js';
import type { Assembler } from './pivot/assembler.js';
import type { Decoder, Metered, ReplyEvent, ReplyWriter, Stop } from './pivot/reply.js';
import { readJson } from './read-json.js';
import { sse } from './sse.js';
import { NO_USAGE, type Usage } from './usage.js';

/** Far more than the longest reply. Past it the reply counts as cut. */
const MAX_HELD_BYTES = 16_000_000;
const ENDED_EARLY = 'The provider ended its reply early.';

/** Takes the bytes of a provider's successful reply, meters them, and gives the agent's. It never throws. */
export interface ReplyPipe {
  /** What can go to the agent now, in whole events. The end of the reply is kept for `end`. */
  feed(chunk: Buffer): string;
  /** Something to send when a stream is quiet, between any two feeds. */
  keepAlive(): string;
  /**
   * Call once, after the last feed. A stream carries its own failure; a whole reply has no body if it failed.
   * With `drop`, close the connection in place of the body, so that the agent tries again.
   */
  end(): { body: string; drop?: boolean } | { failure: Failure };
  /** Known as soon as the provider has said it. Its `output_tokens` is 0. */
  readonly input: Usage | undefined;
  /** Undefined unless the provider's final usage was seen. */
  final(): Usage | undefined;
  /** Nothing more is worth reading. */
  readonly failed: boolean;
  /**
   * At least the output tokens that have gone by. It counts bytes, so cap it at the output limit.
   * Thinking that the provider hides is counted only when its signature arrives.
   */
  readonly output_seen: number;
}

/** Reads a provider's stream. With an assembler it translates; without one, the events pass as they are. */
export class StreamPipe implements ReplyPipe {
  output_seen = 0;
  private metered: (Metered & { final: boolean }) | undefined;
  private stop: Stop | undefined;
  private failure: string | undefined;
  private started = false;
  private ready = '';
  private held = '';
  private readonly text = new StringDecoder();
  private readonly decode: ReturnType<Decoder>;
  private readonly parser: EventSourceParser;

  constructor(
    decoder: Decoder,
    private readonly writer: ReplyWriter,
    private readonly streamed: boolean,
    private readonly assembler?: Assembler,
  ) {
    this.decode = decoder((event) => this.take(event));
    this.parser = createParser({
      maxBufferSize: MAX_HELD_BYTES,
      onEvent: (event) => this.read(event),
      onError: ({ type }) => type === 'max-buffer-size-exceeded' && this.fail('an event is too long'),
    });
  }

  get input(): Usage | undefined {
    return this.metered && { ...this.metered.usage, output_tokens: 0 };
  }

  get failed(): boolean {
    return this.failure !== undefined;
  }

  final(): Usage | undefined {
    return this.metered?.final ? this.metered.usage : undefined;
  }

  feed(chunk: Buffer): string {
    const opening = this.opening();
    if (!this.failed) this.parser.feed(this.text.write(chunk));
    const { ready } = this;
    this.ready = '';
    return this.streamed ? opening + ready : '';
  }

  keepAlive(): string {
    return this.opening() + this.writer.keepAlive(this.started);
  }

  end(): ReturnType<ReplyPipe['end']> {
    const { stop, writer, assembler, streamed } = this;
    if (stop === undefined || this.failed) {
      const failure = this.failure ?? ENDED_EARLY;
      const drop = writer.retries_only_drops && !isOverflow(failure);
      return streamed
        ? { drop, body: this.held || (this.started ? '' : writer.start()) + writer.fail(failure) }
        : { failure: { code: isOverflow(failure) ? 'invalid_input' : 'provider_error', message: failure } };
    }
    if (!assembler) return { body: this.held };
    const closing = assembler.stop(stop);
    const reply = { usage: NO_USAGE, reasoning_tokens: 0, ...this.metered, parts: assembler.parts, stop };
    return { body: streamed ? closing + writer.finish(reply) : JSON.stringify(writer.whole(reply)) };
  }

  private opening(): string {
    if (this.started || !this.assembler) return '';
    this.started = true;
    return this.writer.start();
  }

  private read(event: EventSourceMessage): void {
    if (this.failed) return;
    try {
      this.decode(event);
    } catch (error) {
      return this.fail(messageOf(error));
    }
    if (!this.assembler) {
      this.started = true;
      this[this.stop || this.failed ? 'held' : 'ready'] += sse(event.event, event.data);
    }
    if (this.output_seen + this.held.length > MAX_HELD_BYTES) this.failure = "The provider's reply is too long.";
  }

  /** Whatever follows a whole reply does not spoil it. */
  private fail(reason: string): void {
    if (this.stop) this.parser.reset();
    else this.failure ??= `The provider's reply could not be read: ${providerWords(reason)}.`;
  }

  private take(event: ReplyEvent): void {
    if (event.type === 'usage') this.metered = event;
    else if (event.type === 'stop') this.stop = event.stop;
    else if (event.type === 'error') {
      this.failure = providerWords(event.message) || ENDED_EARLY;
      // Input that does not fit is refused unbilled, though OpenAI says so only after the stream has begun.
      if (isOverflow(this.failure) && this.output_seen === 0)
        this.metered ??= { usage: NO_USAGE, reasoning_tokens: 0, final: true };
    } else {
      if (event.type === 'call') this.output_seen += event.name.length;
      else this.output_seen += Buffer.byteLength(event.type === 'seal' ? event.seal.signature : event.text);
      this.ready += this.assembler?.add(event) ?? '';
    }
  }
}

/** Passes on a reply that is not streamed. */
export class BodyPipe implements ReplyPipe {
  output_seen = 0;
  readonly input = undefined;
  private readonly chunks: Buffer[] = [];
  private usage: Usage | undefined;

  constructor(private readonly usageOf: (reply: unknown) => Usage | undefined) {}

  get failed(): boolean {
    return this.output_seen > MAX_HELD_BYTES;
  }

  feed(chunk: Buffer): string {
    this.output_seen += chunk.length;
    if (!this.failed) this.chunks.push(chunk);
    return '';
  }

  keepAlive(): string {
    return '';
  }

  final(): Usage | undefined {
    return (this.usage ??= this.usageOf(readJson(z.unknown(), Buffer.concat(this.chunks).toString())));
  }

  end(): { body: string } | { failure: Failure } {
    return this.final()
      ? { body: Buffer.concat(this.chunks).toString() }
      : { failure: { code: 'provider_error', message: ENDED_EARLY } };
  }
}
