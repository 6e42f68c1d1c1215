import { mkdir, realpath } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { HarnessError, messageOf } from '@harness/contracts';
import { sha256, type Settings } from '@harness/platform';
import type { Container } from 'dockerode';
import { LinkClient } from '../link/link-client.js';
import type { Executor, Mount, Sandbox, SandboxSpec } from '../sandbox.js';
import { attach } from './attach.js';
import { containerOptions, OWNER_LABEL, SANDBOX_LABEL } from './container.js';
import { bounded, connectEngine, hasStatus, type Engine } from './engine.js';
import { prepareKit } from './kit.js';
import { DEFAULT_IMAGE } from './sandbox-image.js';
import { handOver, sandboxUser } from './user.js';

const START_TIMEOUT_MS = 60_000;
const REMOVE_TIMEOUT_MS = 60_000;
const REMOVE_POLL_MS = 20;
const MAX_COMPLAINT_CHARS = 2000;

interface Installation extends Engine {
  /** Tells this installation's containers from any other's on the same engine. */
  owner: string;
}

function nameOf(owner: string, id: string): string {
  return `harness-${owner}-${/^[\w.-]{1,100}$/.test(id) ? id : sha256(id)}`;
}

/** Resolves once the engine no longer knows the container, which it forgets only after its last process. */
async function remove(container: Container): Promise<void> {
  const deadline_ms = performance.now() + REMOVE_TIMEOUT_MS;
  for (;;) {
    try {
      await container.remove({ force: true, v: true, ...bounded() });
      return;
    } catch (error) {
      if (hasStatus(error, 404)) return;
      // A conflict means that the engine is removing it already.
      if (!hasStatus(error, 409) || performance.now() > deadline_ms) throw unconfirmed(error);
      await sleep(REMOVE_POLL_MS);
    }
  }
}

function unconfirmed(error: unknown): HarnessError {
  const cause = messageOf(error).trim();
  return new HarnessError('sandbox_failed', `Could not confirm that the sandbox is gone (${cause}). Check Docker.`);
}

/** A sandbox is a container that is named after its id, and that the engine removes when the link ends. */
export class DockerExecutor implements Executor {
  readonly name = 'docker';
  private installation?: Promise<Installation>;

  constructor(private readonly settings: Settings) {}

  async start(spec: SandboxSpec): Promise<Sandbox> {
    const installation = await this.connect();
    let container: Container | undefined;
    try {
      container = await this.create(installation, spec);
      return await this.run(container, spec);
    } catch (error) {
      if (container) await remove(container);
      if (error instanceof HarnessError) throw error;
      throw new HarnessError(
        'sandbox_failed',
        `The sandbox did not start (${messageOf(error).trim()}). See "Sandboxes" in docs/compose.md.`,
      );
    }
  }

  async ensureGone(id: string): Promise<void> {
    const { docker, owner } = await this.connect();
    const filters = { label: [`${OWNER_LABEL}=${owner}`, `${SANDBOX_LABEL}=${id}`] };
    const found = await docker
      .listContainers({ all: true, filters, ...bounded() })
      .catch((error: unknown) => Promise.reject(unconfirmed(error)));
    await Promise.all(found.map(({ Id }) => remove(docker.getContainer(Id))));
  }

  async warnings(): Promise<string[]> {
    const { info } = await this.connect();
    const enforced = { memory: info.MemoryLimit, processes: info.PidsLimit, CPU: info.CpuCfsQuota };
    return Object.entries(enforced).flatMap(([resource, can]) =>
      can ? [] : `This Docker engine cannot limit a sandbox's ${resource}. It needs that cgroup controller.`,
    );
  }

  private connect(): Promise<Installation> {
    const connecting = async (): Promise<Installation> => {
      const engine = await connectEngine(this.settings);
      await mkdir(this.settings.coding_root, { recursive: true, mode: 0o700 });
      const owner = sha256(engine.pathOf(await realpath(this.settings.coding_root))).slice(0, 12);
      return { ...engine, owner };
    };
    return (this.installation ??= connecting().catch((error: unknown) => {
      this.installation = undefined;
      throw error;
    }));
  }

  private async create(installation: Installation, spec: SandboxSpec): Promise<Container> {
    const { docker, info, owner } = installation;
    const { runtime_root, compose_project, limits, sandbox_image: image = DEFAULT_IMAGE } = this.settings;
    const own = { uid: process.getuid!(), gid: process.getgid!() };
    const user = sandboxUser(own, info, compose_project !== undefined);
    const withSources = (mounts: Mount[], convert: (path: string) => string | Promise<string>): Promise<Mount[]> =>
      Promise.all(mounts.map(async (mount) => ({ ...mount, source: await convert(mount.source) })));

    const real = await withSources([...spec.mounts, ...(await prepareKit(runtime_root, user))], (at) => realpath(at));
    if (own.uid === 0) await handOver(real, user);
    const mounts = await withSources(real, (path) => installation.pathOf(path));
    const plan = { name: nameOf(owner, spec.id), id: spec.id, owner, image, user, mounts, limits, info };
    return docker.createContainer({ ...containerOptions(plan), ...bounded() });
  }

  private async run(container: Container, spec: SandboxSpec): Promise<Sandbox> {
    const { stdin, stdout, stderr } = await attach(container);
    let complaint = '';
    stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(0, MAX_COMPLAINT_CHARS);
    });
    const link = new LinkClient(stdout, stdin, (connection) => spec.onConnection(connection));
    const timer = setTimeout(() => stdin.destroy(), START_TIMEOUT_MS);
    try {
      await container.start(bounded());
      if (!(await link.ready)) throw new Error(complaint.trim() || 'no answer');
    } catch (error) {
      stdin.destroy();
      throw error;
    } finally {
      clearTimeout(timer);
    }

    const stop = async (): Promise<void> => {
      stdin.destroy();
      await remove(container);
    };
    return {
      spawn: (command) => link.spawn(command),
      file: (request) => link.file(request),
      stop,
      ended: link.closed.then(stop).catch(() => undefined),
    };
  }
}
