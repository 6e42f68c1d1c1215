import { Bus, BusConnection, JetStreamServer } from '@harness/bus';
import { EventStore, migrate, openDatabase, Outbox } from '@harness/event-store';
import { createLog } from '@harness/platform';
import { startServers } from '../support/servers.js';
import { figure, inRounds, median, rate, requirePeer, type Figure } from './figures.js';

const STREAMS = 32;
const ROUND_MS = 2000;
const data = { turn: 'a1b2c3d4e5f60718', item: { kind: 'message', text: 'x'.repeat(200) } };

/** Both check each stream's version and wait for the disk. Ours also numbers a timeline and publishes to JetStream. */
export async function append(): Promise<Figure[]> {
  const servers = await startServers();
  const log = createLog('bench');
  await migrate(servers.database_url);
  const database = openDatabase(servers.database_url, 1000);
  const connection = await BusConnection.open(servers.nats_url, 'bench', log);
  const bus = new Bus(connection);
  const transport = new JetStreamServer(connection, { addresses: ['session'], settle: () => {}, log });
  const outbox = new Outbox(database, (message) => bus.deliver(message), log);
  const store = new EventStore(database, outbox);
  const { getPostgreSQLEventStore } = requirePeer('@event-driven-io/emmett-postgresql');
  const emmett = getPostgreSQLEventStore(servers.database_url);
  try {
    await transport.listen(() => {});
    await emmett.schema.migrate();
    const versions = { ours: Array<number>(STREAMS).fill(0), peer: Array<bigint>(STREAMS).fill(0n) };
    const { ours, peer } = await inRounds(
      { warm_up: 1, rounds: 5 },
      {
        ours: () =>
          rate(STREAMS, ROUND_MS, async (n) => {
            const [stream, version] = [`bench-${n}`, versions.ours[n]!++];
            const event = { stream, version: version + 1, timeline: stream, lane: 'main', type: 'tested', data };
            const result = await store.commit({
              expects: [{ stream, version }],
              events: [{ ...event, time_ms: Date.now() }],
            });
            if (result !== 'committed') throw new Error(result);
          }),
        peer: () =>
          rate(STREAMS, ROUND_MS, (n) =>
            emmett.appendToStream(`bench-${n}`, [{ type: 'tested', data }], {
              expectedStreamVersion: versions.peer[n]!++,
            }),
          ),
      },
    );
    return [figure('Durable appends, 32 streams', 'appends/s', median(ours), median(peer), 'Emmett 0.42')];
  } finally {
    transport.close();
    await Promise.all([emmett.close(), outbox.close()]);
    await Promise.all([bus.close(), database.$client.end()]);
    await servers.stop();
  }
}
