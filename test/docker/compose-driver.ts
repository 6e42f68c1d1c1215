import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { packagePath } from '@harness/platform';
import type { HostDriver } from '../support/host-driver.js';
import type { TestHost } from '../support/host.js';
import { docker, socket } from './engine.js';

const bridges = new Map<TestHost, Server>();

/** Runs `docker compose` in the checkout, as the host's user would. */
export async function compose(host: TestHost, args: string[], env = {}): Promise<string> {
  const options = { cwd: packagePath(), env: { ...host.env, ...env } };
  return (await promisify(execFile)('docker', ['compose', ...args], options)).stdout.trim();
}

/** The scripted model listens on loopback, so it gets a second address, at which containers find this machine. */
async function bridgeModel(host: TestHost): Promise<string> {
  const bridge = createServer((client) => {
    pipeline(client, connect(Number(new URL(host.model.url).port), '127.0.0.1'), client, () => {});
  });
  bridges.set(host, bridge);
  const address = docker('network', 'inspect', 'bridge', '--format={{(index .IPAM.Config 0).Gateway}}');
  await once(bridge.listen(0, address), 'listening');
  return `http://host.docker.internal:${(bridge.address() as AddressInfo).port}`;
}

export const driver: HostDriver = {
  async start(host) {
    const modelUrl = await bridgeModel(host);
    for (const [name, value] of Object.entries(host.env)) host.env[name] = value?.replace(host.model.url, modelUrl);
    const { DOCKER_CONFIG = join(homedir(), '.docker'), NODE_IMAGE, POSTGRES_IMAGE, NATS_IMAGE } = process.env;
    Object.assign(host.env, { DOCKER_CONFIG, NODE_IMAGE, POSTGRES_IMAGE, NATS_IMAGE });
    Object.assign(host.env, { DOCKER_HOST: `unix://${socket}`, HARNESS_CODING_SOCKET: socket });
    try {
      await compose(host, ['up', '--wait', '--wait-timeout=100']);
    } catch (error) {
      throw new Error(`${String(error).slice(-2000)}\n${await compose(host, ['logs', '--tail=20'])}`);
    }
    return `http://127.0.0.1:${host.env.HARNESS_PORT}`;
  },

  async remove(host) {
    await compose(host, ['down', '--volumes']);
    bridges.get(host)?.close();
  },

  async crash(host, names) {
    const containers = (await compose(host, ['ps', '--quiet', ...names])).split('\n');
    await compose(host, ['kill', ...names]);
    // Docker takes a kill for the user's wish, and restarts nothing after one.
    docker('wait', ...containers);
    docker('start', ...containers);
  },
};
