import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { HarnessError } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { listenError } from './free-port.js';

export function urlOf({ bind, port }: Settings): string {
  const host = ['0.0.0.0', '::'].includes(bind) ? '127.0.0.1' : bind;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/**
 * Throws `port_taken` unless the gateway can have its port. A name in the kernel's abstract socket space then marks
 * the port as this process's, so that another home is refused even while the gateway starts or restarts.
 */
export async function claimPort({ bind, port }: Settings): Promise<void> {
  const mark = createServer((socket) => socket.destroy()).listen(`\0harness-host ${bind}:${port}`);
  const error = await once(mark.unref(), 'listening').then(
    () => listenError(bind, port),
    (refusal: NodeJS.ErrnoException) => refusal,
  );
  if (!error) return;
  if (error.code === 'EADDRINUSE') {
    throw new HarnessError('port_taken', `Port ${port} is in use. Stop what uses it, or set HARNESS_PORT to another.`);
  }
  throw new HarnessError('invalid_settings', `${error.message}. Change HARNESS_BIND or HARNESS_PORT.`);
}
