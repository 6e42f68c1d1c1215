import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { privateNats, privatePostgres, Supervised } from '@harness/local-host';

export interface Servers {
  database_url: string;
  nats_url: string;
  /** Ends both servers and removes their files. */
  stop(): Promise<void>;
}

/** An empty Postgres and NATS, set up as a host's own are, in a temporary home. */
export async function startServers(): Promise<Servers> {
  const home = await mkdtemp(join(tmpdir(), 'harness-servers-'));
  const [postgres, nats] = await Promise.all([privatePostgres(home), privateNats(home)]);
  const running = [new Supervised(postgres), new Supervised(nats)];
  const stop = async () => {
    await Promise.all(running.map((server) => server.stop()));
    await rm(home, { recursive: true, force: true });
  };
  try {
    await Promise.all(running.map(({ ready, failed }) => Promise.race([ready, failed])));
  } catch (error) {
    await stop();
    throw error;
  }
  return { database_url: postgres.url, nats_url: nats.url, stop };
}
