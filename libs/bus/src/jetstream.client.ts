import {
  addressOf,
  HarnessError,
  unwrap,
  type ArgsOf,
  type QueryName,
  type Reaction,
  type Reply,
  type ResultOf,
} from '@harness/contracts';
import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import { createInbox, type JetStreamClient as JetStream } from 'nats';
import pRetry from 'p-retry';
import { firstValueFrom, of, timeout } from 'rxjs';
import { codec, type BusConnection, type Envelope } from './connection.js';
import { commandSubject, EVENTS_SUBJECT, liveSubject, querySubject } from './streams.js';

const QUERY_TIMEOUT_MS = 10_000;

/** The sending side of the transport. A pattern is an address, and its data an `Envelope`. */
export class Bus extends ClientProxy {
  private readonly jetstream: JetStream;
  private readonly inbox = createInbox();

  constructor(private readonly connection: BusConnection) {
    super();
    this.jetstream = connection.nats.jetstream({ timeout: 2000 });
    connection.nats.subscribe(`${this.inbox}.*`, {
      callback: (error, message) => {
        if (!error) this.routingMap.get(message.subject)?.({ response: codec.decode(message.data), isDisposed: true });
      },
    });
  }

  /** Sends a caller's command once. Undefined when no reply came in time, which leaves its outcome open. */
  request(address: string, envelope: Envelope, timeout_ms: number): Promise<Reply | undefined> {
    const reply = this.send<Reply>(address, envelope);
    return firstValueFrom(reply.pipe(timeout({ first: timeout_ms, with: () => of(undefined) })));
  }

  /** Resolves once JetStream has a message from the outbox. */
  deliver({ id, address, name, args }: Reaction & { id: string }): Promise<void> {
    return this.dispatchEvent({ pattern: address, data: { name, args, outbox_id: id } });
  }

  /** Asks one replica of a service, trying for `patience_ms` while none answers. Nothing is stored on the way. */
  async query<Name extends QueryName>(
    name: Name,
    args: ArgsOf<Name>,
    patience_ms: number,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    const timeout_ms = Math.min(QUERY_TIMEOUT_MS, Math.max(patience_ms, 1000));
    const ask = (): Promise<{ data: Uint8Array }> =>
      this.connection.nats.request(querySubject(name), codec.encode({ name, args }), { timeout: timeout_ms });
    const retries = { retries: Infinity, maxRetryTime: patience_ms, minTimeout: 25, maxTimeout: 250, signal };
    const { data } = await pRetry(ask, retries).catch(() => {
      const message = `The ${addressOf(name)} service does not answer. Try again, or see "harness service logs".`;
      throw new HarnessError('unavailable', message);
    });
    return unwrap(codec.decode(data));
  }

  /** Tells whoever listens to the topic just now. Nothing is stored, and a listener may miss it. */
  broadcast(topic: string, value: unknown): void {
    this.connection.nats.publish(liveSubject(topic), codec.encode(value));
  }

  /** Returns how to stop listening. */
  listen<Value>(topic: string, listener: (value: Value) => void): () => void {
    const subscription = this.connection.nats.subscribe(liveSubject(topic), {
      callback: (error, message) => {
        if (!error) listener(codec.decode(message.data));
      },
    });
    return () => subscription.unsubscribe();
  }

  connect(): Promise<void> {
    return Promise.resolve();
  }

  close(): Promise<void> {
    return this.connection.nats.close();
  }

  unwrap<Native>(): Native {
    return this.connection.nats as Native;
  }

  protected publish(packet: ReadPacket<Envelope>, callback: (packet: WritePacket) => void): () => void {
    const reply_to = `${this.inbox}.${this.assignPacketId(packet).id}`;
    this.routingMap.set(reply_to, callback);
    // A publish that fails may have been stored all the same, so it counts as silence.
    this.dispatchEvent({ pattern: packet.pattern, data: { ...packet.data, reply_to } }).catch(() => {});
    return () => this.routingMap.delete(reply_to);
  }

  protected async dispatchEvent<Nothing = void>({ pattern, data }: ReadPacket<Envelope>): Promise<Nothing> {
    const subject = pattern === EVENTS_SUBJECT ? EVENTS_SUBJECT : commandSubject(pattern);
    await this.jetstream.publish(subject, codec.encode(data), { msgID: data.outbox_id });
    return undefined as Nothing;
  }
}
