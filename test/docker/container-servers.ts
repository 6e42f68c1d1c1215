import { randomUUID } from 'node:crypto';
import { GenericContainer, Wait } from 'testcontainers';
import type { Servers } from '../support/servers.js';
import { composeConfig } from './engine.js';

/** An empty Postgres and NATS, from the images that Compose runs. */
export async function startServers(): Promise<Servers> {
  const { services } = composeConfig();
  const password = randomUUID();
  const [postgres, nats] = await Promise.all([
    new GenericContainer(services.postgres.image)
      .withEnvironment({ POSTGRES_USER: 'harness', POSTGRES_PASSWORD: password })
      .withExposedPorts(5432)
      // The first time is the server that only sets the database up.
      .withWaitStrategy(Wait.forLogMessage('ready to accept connections', 2))
      .start(),
    new GenericContainer(services.nats.image)
      .withCommand(['--jetstream', '--user', 'harness', '--pass', password])
      .withExposedPorts(4222)
      .withWaitStrategy(Wait.forLogMessage('Server is ready'))
      .start(),
  ]);
  return {
    database_url: `postgres://harness:${password}@${postgres.getHost()}:${postgres.getFirstMappedPort()}/harness`,
    nats_url: `nats://harness:${password}@${nats.getHost()}:${nats.getFirstMappedPort()}`,
    async stop() {
      await Promise.all([postgres.stop(), nats.stop()]);
    },
  };
}
