import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { HarnessError } from '@harness/contracts';
import { findPostgresDirectories } from './programs.js';

async function majorVersionIn(directory: string): Promise<number> {
  const { stdout } = await promisify(execFile)(join(directory, 'postgres'), ['--version']);
  return Number(/\d+/.exec(stdout)?.[0]);
}

/** The directory of the Postgres that can open `data`: the version that made it, or the newest for new data. */
export async function postgresFor(data: string): Promise<string> {
  const installed = await Promise.all(
    findPostgresDirectories().map(async (directory) => ({ directory, major: await majorVersionIn(directory) })),
  );
  if (installed.length === 0) throw new HarnessError('missing_program', 'Postgres is missing. Run `npm run setup`.');

  const majors = [...new Set(installed.map(({ major }) => major))];
  const marker = join(data, 'PG_VERSION');
  const wanted = existsSync(marker) ? Number(readFileSync(marker, 'utf8')) : Math.max(...majors);
  const match = installed.find(({ major }) => major === wanted);
  if (match) return match.directory;
  throw new HarnessError(
    'missing_program',
    `The data in ${data} was made by Postgres ${wanted}, and this machine has Postgres ${majors.join(' and ')}. ` +
      `Install Postgres ${wanted} beside it, or convert the data with pg_upgrade. The data is unchanged.`,
  );
}

/** Postgres refuses to run as root, so a host that root starts runs it under an unprivileged account. */
export function postgresAccount(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const { stdout } = spawnSync('getent', ['passwd', 'postgres', 'nobody'], { encoding: 'utf8' });
  const [, , uid, gid] = stdout.split(':');
  return { uid: Number(uid), gid: Number(gid) };
}
