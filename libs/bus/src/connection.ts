import { EventEmitter } from 'node:events';
import type { Caller, RequestKey } from '@harness/contracts';
import type { Log } from '@harness/platform';
import { connect, Events, JSONCodec, type NatsConnection } from 'nats';

export const codec = JSONCodec<never>() as { encode(value: unknown): Uint8Array; decode(bytes: Uint8Array): never };

/** What travels on the bus. Nest's handlers get it as their payload. */
export interface Envelope {
  name: string;
  args: unknown;
  /** Its row in the outbox, for one that a commit owes. */
  outbox_id?: string;
  request?: RequestKey;
  caller?: Caller;
  reply_to?: string;
  /** When its caller gives up, in epoch milliseconds. After that it is dropped. */
  expires_at?: number;
}

/** The one NATS connection of a process. It waits for the server, and comes back after every loss of it. */
export class BusConnection extends EventEmitter<{ reconnected: [] }> {
  private constructor(readonly nats: NatsConnection) {
    super();
  }

  static async open(url: string, name: string, log: Log): Promise<BusConnection> {
    const { protocol, host, username, password } = new URL(url);
    const nats = await connect({
      name,
      servers: host,
      user: decodeURIComponent(username) || undefined,
      pass: decodeURIComponent(password) || undefined,
      tls: protocol === 'tls:' ? {} : undefined,
      waitOnFirstConnect: true,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 100,
      reconnectJitter: 50,
      pingInterval: 10_000,
      noAsyncTraces: true,
    });
    const connection = new BusConnection(nats);
    void (async () => {
      for await (const { type } of nats.status()) {
        if (type === Events.Disconnect) log.warn('lost NATS');
        if (type === Events.Reconnect) connection.emit('reconnected');
      }
    })();
    return connection;
  }
}
