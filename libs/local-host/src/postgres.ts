import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { HarnessError } from '@harness/contracts';
import { syncDirectory, writePrivateFile } from '@harness/platform';
import { runChild, startChild, type ChildOptions } from './child.js';
import { lock } from './file-lock.js';
import { freePort } from './free-port.js';
import { LogFile } from './log-file.js';
import { postgresAccount, postgresFor } from './postgres-installation.js';
import { generatePassword, type PrivateServer } from './private-server.js';

/**
 * Postgres reaches its directory through an inherited descriptor, so its account needs no way through the
 * owner-only home. The descriptor is also locked, and every backend inherits it: whoever gets the lock knows that
 * no process of an earlier server is left.
 */
const INHERITED = '/proc/self/fd/3';
const LOCK_WAIT_SECONDS = 20;

const configuration = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  fsync: 'on',
  synchronous_commit: 'on',
  jit: 'off',
  shared_buffers: '64MB',
  max_wal_size: '256MB',
  timezone: 'UTC',
  log_timezone: 'UTC',
  log_checkpoints: 'off',
  // A failed statement and its details would copy users' text into the log.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
};

/** The data gets its name only when it is whole, so an interrupted run is simply done again. */
async function initialize(programs: string, directory: string, options: ChildOptions): Promise<void> {
  const unfinished = join(directory, 'data.new');
  await rm(unfinished, { recursive: true, force: true });
  const command = [
    join(programs, 'initdb'),
    `--pgdata=${INHERITED}/data.new`,
    `--pwfile=${INHERITED}/password`,
    '--username=harness',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
  ];
  await runChild('Creating the database', command, options);
  await rename(unfinished, join(directory, 'data'));
  await syncDirectory(directory);
}

/** Postgres, storing under `postgres/` in the home. Its first launch creates the database. */
export async function privatePostgres(home: string): Promise<PrivateServer> {
  const directory = join(home, 'postgres');
  const data = join(directory, 'data');
  const passwordFile = join(directory, 'password');
  const log = new LogFile(home, 'postgres');
  const programs = await postgresFor(data);
  const account = postgresAccount();
  const port = await freePort();

  await mkdir(directory, { recursive: true, mode: 0o700 });
  if (!existsSync(data)) await writePrivateFile(passwordFile, generatePassword());
  if (account) {
    await runChild('Handing Postgres its files', ['chown', '-R', `${account.uid}:${account.gid}`, directory], { log });
  }

  return {
    name: 'postgres',
    url: `postgres://harness:${await readFile(passwordFile, 'utf8')}@127.0.0.1:${port}/postgres`,
    log,
    ready_text: 'ready to accept connections',
    stop_signal: 'SIGINT',
    stop_timeout_ms: 15_000,
    async launch() {
      const handle = await lock(directory, 'exclusive', LOCK_WAIT_SECONDS);
      if (!handle) throw new HarnessError('already_running', `An earlier Postgres still uses ${data}. End it first.`);
      try {
        const options = { ...account, log, channel: handle.fd, cwd: '/', env: { PATH: process.env.PATH, TZ: 'UTC' } };
        if (!existsSync(data)) await initialize(programs, directory, options);
        // After a crash this names a pid that another process may have by now, and Postgres would refuse to start.
        await rm(join(data, 'postmaster.pid'), { force: true });
        const flags = Object.entries({ ...configuration, port }).map(([name, value]) => `--${name}=${value}`);
        const command = [join(programs, 'postgres'), '-D', `${INHERITED}/data`, ...flags];
        return await startChild(command, { ...options, orphan_signal: 'SIGINT' });
      } finally {
        // Waiting here could miss the exit of a server that fails at once.
        void handle.close();
      }
    },
  };
}
