import 'reflect-metadata';
import { messageOf } from '@harness/contracts';
import { EVENTS } from '@harness/event-store';
import { createLog, loadSettings, type Settings } from '@harness/platform';
import { Module, type DynamicModule, type INestApplicationContext, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { MicroserviceOptions } from '@nestjs/microservices';
import { connectInfrastructure } from './infrastructure.js';

const STOP_DEADLINE_MS = 15_000;
/** A run outlives any ordinary restart of Postgres. */
const DATABASE_PATIENCE_MS = 3_600_000;

/** Starts a Nest application on the root module and the transport, and resolves once it takes work. */
export type Launch = (
  root: DynamicModule,
  microservice: MicroserviceOptions,
  settings: Settings,
) => Promise<INestApplicationContext>;

export interface ServiceDefinition {
  name: string;
  modules: Type[];
  /** The addresses whose commands it takes. */
  addresses(settings: Settings): string[];
  /** Default: a microservice with no HTTP server. */
  launch?: Launch;
  database_patience_ms?: number;
}

/** Errors reach the log through `runService`, so Nest itself says nothing and never exits the process. */
export const nestOptions = { logger: false, abortOnError: false } as const;

@Module({})
class RootModule {}

const launchMicroservice: Launch = async (root, microservice) => {
  const app = await NestFactory.createMicroservice(root, { ...microservice, ...nestOptions });
  await app.init();
  await app.listen();
  return app;
};

/** The whole life of a service's process. It stops on SIGTERM, and when the supervisor that started it is gone. */
export async function runService(service: ServiceDefinition): Promise<void> {
  const log = createLog(service.name);
  let close = (): Promise<void> => Promise.resolve();
  const stop = (): void => {
    setTimeout(() => process.exit(1), STOP_DEADLINE_MS);
    const closing = close();
    close = () => closing;
    closing.then(
      () => process.exit(0),
      (err: unknown) => crash(err),
    );
  };
  const crash = (err: unknown): never => {
    log.fatal({ err }, messageOf(err));
    process.exit(1);
  };
  process.on('SIGTERM', stop).on('SIGINT', stop).on('uncaughtException', crash);
  process.on('disconnect', () => process.exit(1));

  const settings = loadSettings();
  log.level = settings.log_level;
  const addresses = service.addresses(settings);
  const infrastructure = await connectInfrastructure({
    name: service.name,
    addresses,
    // A process sweeps only what it would take itself, so that nothing piles up on the bus while it is away.
    sweeps: addresses.length > 0 ? addresses : [EVENTS],
    database_patience_ms: service.database_patience_ms ?? DATABASE_PATIENCE_MS,
    settings,
    log,
  });
  const root = { module: RootModule, imports: [infrastructure.module, ...service.modules] };
  const launch = service.launch ?? launchMicroservice;
  const app = await launch(root, { strategy: infrastructure.transport }, settings);
  close = async () => {
    infrastructure.transport.close();
    await app.close();
    await infrastructure.close();
  };
  log.info('ready');
}
