import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { HarnessError, messageOf } from '@harness/contracts';

const MAX_TRIES = 100;

/** Resolves to the reason why nothing can listen there, or to undefined when the port is free. */
export async function listenError(host: string, port: number): Promise<NodeJS.ErrnoException | undefined> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return undefined;
  } catch (error) {
    return error as NodeJS.ErrnoException;
  }
}

/** A port below the kernel's ephemeral range, so that no outgoing connection takes it while its server restarts. */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    const port = randomInt(10_000, 32_768);
    const error = await listenError('127.0.0.1', port);
    if (!error) return port;
    if (tries === MAX_TRIES) throw new HarnessError('port_taken', `Found no free port: ${messageOf(error)}.`);
  }
}
