import { Bus, BusConnection, JetStreamServer } from '@harness/bus';
import { Dispatcher, EventStore, openDatabase, Outbox, waitForMigrations } from '@harness/event-store';
import { requireSetting, type Log, type Settings } from '@harness/platform';
import { Inject, Module, type DynamicModule } from '@nestjs/common';

const SETTINGS = Symbol('Settings');
const LOG = Symbol('Log');

export const InjectSettings = (): ParameterDecorator => Inject(SETTINGS);
export const InjectLog = (): ParameterDecorator => Inject(LOG);

@Module({})
class InfrastructureModule {}

export interface Infrastructure {
  /** Provides the settings, the log, `Bus`, `EventStore` and `Dispatcher` everywhere. */
  module: DynamicModule;
  transport: JetStreamServer;
  close(): Promise<void>;
}

/** Connects one process to Postgres and NATS, waiting for both. */
export async function connectInfrastructure(options: {
  name: string;
  addresses: string[];
  /** The outbox addresses that it sweeps. */
  sweeps: string[];
  database_patience_ms: number;
  settings: Settings;
  log: Log;
}): Promise<Infrastructure> {
  const { name, addresses, settings, log } = options;
  const database_url = requireSetting(settings, 'database_url');
  const [connection] = await Promise.all([
    BusConnection.open(requireSetting(settings, 'nats_url'), name, log),
    waitForMigrations(database_url),
  ]);
  const database = openDatabase(database_url, options.database_patience_ms);
  const bus = new Bus(connection);
  const outbox = new Outbox(database, (message) => bus.deliver(message), log);
  const store = new EventStore(database, outbox);
  outbox.startSweep(options.sweeps);

  const providers = [
    { provide: SETTINGS, useValue: settings },
    { provide: LOG, useValue: log },
    { provide: Bus, useValue: bus },
    { provide: EventStore, useValue: store },
    { provide: Dispatcher, useValue: new Dispatcher(store) },
  ];
  return {
    module: { module: InfrastructureModule, global: true, providers, exports: providers },
    transport: new JetStreamServer(connection, { addresses, settle: (id) => outbox.settle(id), log }),
    async close() {
      await outbox.close();
      await Promise.all([bus.close(), database.$client.end()]);
    },
  };
}
