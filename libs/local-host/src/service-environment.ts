import { delimiter, join } from 'node:path';
import type { Settings } from '@harness/platform';

/** Where the servers are. Each address holds a password. */
export interface Addresses {
  database_url: string;
  nats_url: string;
  proxy_url: string;
}

const NETWORK = /^((https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** The first pattern that matches a variable says who gets it. A variable that matches none reaches nobody. */
const audiences: [RegExp, string[] | 'all'][] = [
  [/^HARNESS_TOKEN$/, []],
  [/^HARNESS_.+_API_KEY$/, ['budget']],
  [/^HARNESS_PROXY_URL$/, ['budget', 'harness-runner']],
  [NETWORK, ['budget', 'harness-runner']],
  [/^npm_config_/i, ['harness-runner']],
  [/^(HARNESS_.+|PATH|HOME|LANG|TMPDIR|NODE_COMPILE_CACHE)$/, 'all'],
];

/** All the variables that one process gets. Paths are made absolute, and the port is fixed for the host's life. */
export function environmentOf(
  name: string,
  settings: Settings,
  addresses: Addresses,
  ambient: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const offered = {
    ...ambient,
    NODE_COMPILE_CACHE: join(settings.home, 'compile-cache'),
    HARNESS_HOME: settings.home,
    HARNESS_BIND: settings.bind,
    HARNESS_PORT: String(settings.port),
    HARNESS_CODING_ROOT: settings.coding_root,
    HARNESS_CODING_SOCKET: settings.coding_socket,
    HARNESS_RUNTIME_ROOT: settings.runtime_root,
    HARNESS_REGISTRY: settings.registry,
    HARNESS_WORKSPACE_ROOTS: ambient.HARNESS_WORKSPACE_ROOTS && settings.workspace_roots.join(delimiter),
    HARNESS_DATABASE_URL: addresses.database_url,
    HARNESS_NATS_URL: addresses.nats_url,
    HARNESS_PROXY_URL: addresses.proxy_url,
  };
  return Object.fromEntries(
    Object.entries(offered).filter(([variable, value]) => {
      const audience = audiences.find(([pattern]) => pattern.test(variable))?.[1] ?? [];
      return value !== undefined && (audience === 'all' || audience.includes(name));
    }),
  );
}
