import { existsSync } from 'node:fs';
import { chown, readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { HarnessError } from '@harness/contracts';
import { writePrivateFile } from '@harness/platform';
import { createHome, findHost, runningDirectory, type User } from '../home.js';
import { generatePassword } from '../private-server.js';

const CHECKOUT_FILE = '/checkout/docker-compose.yml';

/**
 * The home's owner, as a container sees it. Docker makes a missing home as root, and that one goes to the owner of the
 * checkout. Under a rootless engine both are root, which there is the user.
 */
async function userOf(home: string): Promise<User> {
  const status = await stat(home);
  const madeByDocker = status.uid === 0 && (await readdir(home)).every((name) => name === 'running');
  const { uid, gid } = madeByDocker && homedir() !== '/root' ? await stat(CHECKOUT_FILE) : status;
  if (madeByDocker) await chown(home, uid, gid);
  return { uid, gid };
}

/** Readies the user's own home for this Compose project. Throws `already_running` if another host has it. */
export async function adoptHome(home: string, project: string | undefined): Promise<{ user: User; token: string }> {
  const other = await findHost(home);
  if (other && other.compose_project !== project) {
    const stop = other.compose_project ? `docker compose -p ${other.compose_project} stop` : 'harness service stop';
    throw new HarnessError(
      'already_running',
      `A host already runs in ${home}, at ${other.url}. Stop it with \`${stop}\`, or set another HARNESS_HOME and HARNESS_PORT.`,
    );
  }
  const user = await userOf(home);
  await createHome(home, user.uid);
  const tokenFile = join(home, 'owner.token');
  if (!existsSync(tokenFile)) await writePrivateFile(tokenFile, `hh_${generatePassword()}\n`);
  for (const path of [runningDirectory(home), tokenFile]) await chown(path, user.uid, user.gid);
  return { user, token: await readFile(tokenFile, 'utf8') };
}
