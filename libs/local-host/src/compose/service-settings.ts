import { join } from 'node:path';
import { HarnessError } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import type { Addresses } from '../service-environment.js';

type Table = Record<string, unknown>;

/** A volume that is the home of one or more services. `settings` serves session, approval and the migrations. */
export type ServiceHome = 'settings' | 'gateway' | 'budget' | 'runner';

export const REGISTRY_COPY = 'registry.json';

const SET_BY_COMPOSE = [
  'port',
  'bind',
  'sandbox',
  'coding_socket',
  'runtime_root',
  'database_url',
  'nats_url',
  'proxy_url',
];

export function isWithin(path: string, folder: string): boolean {
  return join(path, '/').startsWith(join(folder, '/'));
}

/** The settings of config.toml that have no effect under Compose. */
export function overruled(config: Table, { port }: Settings): string[] {
  return SET_BY_COMPOSE.filter((key) => key in config && config[key] !== port);
}

/** Throws `invalid_settings` for a path that the container which needs it cannot see. */
export function checkPaths({ home, workspace_roots, coding_root, registry }: Settings, mount: string): void {
  const needed = isWithin(coding_root, home) ? workspace_roots : [...workspace_roots, coding_root];
  const outside = needed.find((path) => !isWithin(path, mount));
  if (outside) {
    throw new HarnessError(
      'invalid_settings',
      `The runner sees only ${mount}, and ${outside} is outside it. Set HARNESS_WORKSPACE_MOUNT to a folder that holds ${needed.join(' and ')}.`,
    );
  }
  if (registry && !isWithin(registry, home)) {
    throw new HarnessError(
      'invalid_settings',
      `Under Compose the registry must be in ${home}. Move ${registry} there.`,
    );
  }
}

function withoutKeys(table: Table): Table {
  const isTable = (value: unknown): value is Table => typeof value === 'object' && !Array.isArray(value);
  return Object.fromEntries(
    Object.entries(table).flatMap(([key, value]) =>
      key === 'api_key' ? [] : [[key, isTable(value) ? withoutKeys(value) : value]],
    ),
  );
}

/** The config.toml of one service home: the user's own, with only the secrets that its services need. */
export function configOf(name: ServiceHome, config: Table, settings: Settings, addresses: Addresses): Table {
  const { home, compose_project, registry } = settings;
  const { proxy_url, ...servers } = addresses;
  const own = Object.fromEntries(Object.entries(config).filter(([key]) => !SET_BY_COMPOSE.includes(key)));
  return {
    ...(name === 'budget' ? own : withoutKeys(own)),
    ...servers,
    bind: '0.0.0.0',
    sandbox: 'docker',
    compose_project,
    registry: registry && join(name === 'runner' ? home : '/data', REGISTRY_COPY),
    ...((name === 'budget' || name === 'runner') && { proxy_url }),
    ...(name === 'runner' && { runtime_root: join(home, 'runtimes') }),
  };
}
