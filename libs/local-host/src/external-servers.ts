import { once } from 'node:events';
import { connect } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { HarnessError, messageOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';

const CONNECT_TIMEOUT_MS = 5_000;

async function check(variable: string, url: string, defaultPort: number): Promise<void> {
  const { hostname, port = defaultPort } = URL.canParse(url) ? urlToHttpOptions(new URL(url)) : {};
  // Other forms of address, such as a socket's path, are left to the client library.
  if (!hostname || hostname.startsWith('%')) return;
  const socket = connect({ host: hostname, port: Number(port), signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
  try {
    await once(socket, 'connect');
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    throw new HarnessError(
      'unavailable',
      `Nothing answers at ${hostname}:${port} (${cause}). Start that server, or change ${variable}.`,
    );
  } finally {
    socket.destroy();
  }
}

/** Services wait patiently for a server, so a wrong address in the settings is caught before they start. */
export async function checkExternalServers({ database_url, nats_url }: Settings): Promise<void> {
  if (database_url) await check('HARNESS_DATABASE_URL', database_url, 5432);
  if (nats_url) await check('HARNESS_NATS_URL', nats_url, 4222);
}
