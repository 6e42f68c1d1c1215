// Runs as root before every start under Compose. It makes the secrets once, and gives each container only its own.
import { existsSync } from 'node:fs';
import { chmod, chown, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@harness/contracts';
import { loadSettings, readConfig, writePrivateFile } from '@harness/platform';
import { Registry } from '@harness/runtimes';
import { stringify } from 'smol-toml';
import { linkRecord } from '../home.js';
import { generatePassword } from '../private-server.js';
import type { Addresses } from '../service-environment.js';
import { checkPaths, configOf, overruled, REGISTRY_COPY, type ServiceHome } from './service-settings.js';
import { adoptHome } from './user-home.js';

const SERVICE_HOMES: ServiceHome[] = ['settings', 'gateway', 'budget', 'runner'];
/** Who the services that touch no file of the user's run as. */
const SERVICE_USER = { uid: 1000, gid: 1000 };

const volume = (...parts: string[]): string => join('/volumes', ...parts);

/** Whoever has the volume may read the file, whichever user its image runs as. */
async function publish(path: string, content: string, mode = 0o644): Promise<void> {
  await writePrivateFile(path, content);
  await chmod(path, mode);
}

async function password(name: string): Promise<string> {
  const file = volume('secrets', name);
  if (!existsSync(file)) await writePrivateFile(file, generatePassword());
  return readFile(file, 'utf8');
}

async function setUpServers(): Promise<Addresses> {
  const [postgres, nats, proxy] = await Promise.all([password('postgres'), password('nats'), password('proxy')]);
  await publish(volume('postgres-password', 'password'), postgres);
  const authorization = { user: 'harness', password: nats };
  const server = { port: 4222, http: '127.0.0.1:8222', authorization, jetstream: { store_dir: '/data' } };
  await publish(volume('nats', 'server.conf'), JSON.stringify(server, undefined, 2));
  return {
    database_url: `postgres://harness:${postgres}@postgres:5432/harness`,
    nats_url: `nats://harness:${nats}@nats:4222`,
    proxy_url: `http://harness:${proxy}@budget:8791`,
  };
}

/** The copy keeps the file's write permissions, so a registry that others can write is refused here too. */
async function copyRegistry(file: string, copy: string): Promise<void> {
  await publish(copy, await readFile(file, 'utf8'), (await stat(file)).mode | 0o444);
  try {
    Registry.load(copy);
  } catch (error) {
    throw new Error(messageOf(error).replaceAll(copy, file), { cause: error });
  }
}

try {
  const settings = loadSettings();
  const { user, token } = await adoptHome(settings.home, settings.compose_project);
  checkPaths(settings, process.env.HARNESS_WORKSPACE_MOUNT!);
  const config = readConfig(join(settings.home, 'config.toml'));
  for (const key of overruled(config, settings)) {
    console.error(`${key} in config.toml has no effect under Compose. See docs/compose.md.`);
  }

  const addresses = await setUpServers();
  for (const name of SERVICE_HOMES) {
    await chmod(volume(name), 0o700);
    await publish(volume(name, 'config.toml'), stringify(configOf(name, config, settings, addresses)));
    if (settings.registry) await copyRegistry(settings.registry, volume(name, REGISTRY_COPY));
  }
  await publish(volume('gateway', 'owner.token'), token);
  await linkRecord(volume('gateway'));
  await publish(volume('runner', 'user'), `${user.uid}:${user.gid}`);
  const owners = { settings: SERVICE_USER, budget: SERVICE_USER, gateway: user };
  for (const [name, { uid, gid }] of Object.entries(owners)) await chown(volume(name), uid, gid);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
