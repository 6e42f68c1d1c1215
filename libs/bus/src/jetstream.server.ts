import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, HarnessError, mayPass, type Reply } from '@harness/contracts';
import type { Log } from '@harness/platform';
import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import type { ConsumerMessages, JsMsg, Msg, Subscription } from 'nats';
import { lastValueFrom } from 'rxjs';
import { codec, type BusConnection, type Envelope } from './connection.js';
import { commandFeed, eventFeed, EVENTS_SUBJECT, querySubject, streams, type Feed } from './streams.js';

const RETRY_MS = 200;

export interface ServerOptions {
  /** The addresses whose commands this process takes. */
  addresses: string[];
  /** Called for each command from the outbox that has been handled. */
  settle(outbox_id: string): void;
  log: Log;
  ack_wait_ms?: number;
}

/** Feeds Nest's handlers: commands and events from JetStream, and queries from core NATS. */
export class JetStreamServer extends Server implements CustomTransportStrategy {
  private readonly feeds = new Set<ConsumerMessages>();
  private readonly queries: Subscription[] = [];
  private readonly ack_wait_ms: number;
  private closed = false;

  constructor(
    private readonly connection: BusConnection,
    private readonly options: ServerOptions,
  ) {
    super();
    this.ack_wait_ms = options.ack_wait_ms ?? 2000;
    // The server may have come back empty, so every feed is set up anew.
    connection.on('reconnected', () => this.feeds.forEach((feed) => feed.stop()));
  }

  async listen(listening: () => void): Promise<void> {
    const feeds = this.options.addresses.map((address) =>
      this.follow(commandFeed(address, this.ack_wait_ms), (message) => this.onCommand(message)),
    );
    if (this.messageHandlers.has(EVENTS_SUBJECT)) {
      feeds.push(this.follow(eventFeed, (message) => this.handle(codec.decode(message.data))));
    }
    await Promise.all(feeds);
    for (const [name, handler] of this.messageHandlers) {
      if (!handler.extras?.query) continue;
      const callback = (error: Error | null, message: Msg): void => void (error ?? this.onQuery(message));
      this.queries.push(this.connection.nats.subscribe(querySubject(name), { queue: 'replicas', callback }));
    }
    listening();
  }

  close(): void {
    this.closed = true;
    for (const feed of this.feeds) feed.stop();
    for (const query of this.queries) query.unsubscribe();
  }

  on(): never {
    throw new Error('The JetStream transport has no events of its own.');
  }

  unwrap<Native>(): Native {
    return this.connection.nats as Native;
  }

  /** Resolves once the feed is first up, and keeps it up until `close`. */
  private follow(feed: Feed, onMessage: (message: JsMsg) => Promise<unknown>): Promise<void> {
    const { log } = this.options;
    return new Promise((up) => {
      void (async () => {
        while (!this.closed && !this.connection.nats.isClosed()) {
          try {
            const messages = await this.open(feed);
            this.feeds.add(messages);
            up();
            try {
              for await (const message of messages) {
                onMessage(message).catch((err: unknown) => log.error({ err }, 'could not handle a message'));
              }
            } finally {
              this.feeds.delete(messages);
            }
          } catch (err) {
            log.debug({ err }, 'a feed is down');
            await sleep(RETRY_MS);
          }
        }
      })();
    });
  }

  private async open({ stream, consumer }: Feed): Promise<ConsumerMessages> {
    const manager = await this.connection.nats.jetstreamManager({ checkAPI: false, timeout: 1000 });
    for (const config of Object.values(streams)) await manager.streams.add(config);
    const { name } = await manager.consumers.add(stream.name, consumer);
    const source = await manager.jetstream().consumers.get(stream.name, name);
    return source.consume({ max_messages: 200, expires: 10_000, abort_on_missing_resource: true });
  }

  private async onCommand(message: JsMsg): Promise<void> {
    const envelope: Envelope = codec.decode(message.data);
    if (envelope.expires_at !== undefined && envelope.expires_at < Date.now()) return message.ack();

    const heartbeat = setInterval(() => message.working(), this.ack_wait_ms / 3);
    const reply = await this.handle(envelope).finally(() => clearInterval(heartbeat));
    // A caller is told of any failure. A command from the outbox stays owed after one that may pass.
    const owed = 'failure' in reply && mayPass(reply.failure);
    message.ack();
    if (envelope.outbox_id !== undefined && !owed) this.options.settle(envelope.outbox_id);
    if (envelope.reply_to !== undefined) this.connection.nats.publish(envelope.reply_to, codec.encode(reply));
  }

  private async onQuery(message: Msg): Promise<void> {
    const reply = await this.handle(codec.decode(message.data));
    if (!this.closed) message.respond(codec.encode(reply));
  }

  private async handle(envelope: Envelope): Promise<Reply> {
    try {
      const handler = this.getHandlerByPattern(envelope.name);
      if (!handler) throw new Error(`Nothing here handles ${envelope.name}.`);
      // Nest reports a handler's failure through the Observable, not by rejecting.
      const result = this.transformToObservable(await handler(envelope));
      return { value: await lastValueFrom(result, { defaultValue: undefined }) };
    } catch (err) {
      if (!(err instanceof HarnessError)) {
        this.options.log.error({ err, command: envelope.name, request_id: envelope.request?.id }, 'a handler failed');
      }
      return { failure: failureOf(err) };
    }
  }
}
