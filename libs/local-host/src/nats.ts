import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startChild } from './child.js';
import { freePort } from './free-port.js';
import { LogFile } from './log-file.js';
import { generatePassword, type PrivateServer } from './private-server.js';
import { findProgram } from './programs.js';

/** NATS with JetStream, storing under `nats/` in the home. Every start of the host gets a new password. */
export async function privateNats(home: string): Promise<PrivateServer> {
  const directory = join(home, 'nats');
  const log = new LogFile(home, 'nats');
  const password = generatePassword();
  const listen = `127.0.0.1:${await freePort()}`;
  const config = { listen, authorization: { user: 'harness', password }, jetstream: { store_dir: '.' } };

  return {
    name: 'nats',
    url: `nats://harness:${password}@${listen}`,
    log,
    ready_text: 'Server is ready',
    stop_signal: 'SIGINT',
    stop_timeout_ms: 5_000,
    async launch() {
      await mkdir(directory, { recursive: true, mode: 0o700 });
      await writeFile(join(directory, 'server.conf'), JSON.stringify(config, undefined, 2), { mode: 0o600 });
      const command = [findProgram('nats-server') ?? 'nats-server', '--config', 'server.conf'];
      return startChild(command, { log, cwd: directory, env: { PATH: process.env.PATH } });
    },
  };
}
