import { eventually } from './eventually.js';
import type { TestHost } from './host.js';

/** How a test's host is run. `npm run test:docker` puts test/docker/compose-driver.ts in this file's place. */
export interface HostDriver {
  /** Resolves to the host's address once it can take a task. */
  start(host: TestHost): Promise<string>;
  /** Leaves nothing of the host outside its scratch folder. */
  remove(host: TestHost): Promise<unknown>;
  /** Kills these processes outright, and resolves once they have been started again. */
  crash(host: TestHost, names: string[]): Promise<unknown>;
}

export const driver: HostDriver = {
  start: async (host) => (await host.json<{ url: string }>('service', 'start')).url,
  remove: (host) => host.cli(['service', 'stop']),
  async crash(host, names) {
    const before = names.map((name) => host.pidOf(name));
    for (const pid of before) process.kill(pid, 'SIGKILL');
    await eventually(() => names.every((name) => !before.includes(host.pidOf(name))));
  },
};
