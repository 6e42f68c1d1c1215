import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { SANDBOX_LINK, SANDBOX_NODE, SANDBOX_RUNTIME } from '../layout.js';
import type { Executor, Mount } from '../sandbox.js';
import type { Targets } from './probe-scripts.js';

const DRAFT = '/probe/draft';
const ABANDONED_MS = 3_600_000;
const DOCKER_SOCKETS = ['/var/run/docker.sock', '/run/docker.sock'];

export interface ProbePlace {
  home: string;
  coding_root: string;
  /** The engine's socket, if it is not in its usual place. */
  coding_socket?: string;
}

/** All that one round of probes aims at. It sets each thing up itself, and removes it afterwards. */
export class ProbeSite {
  readonly id = `probe-${randomUUID()}`;
  readonly heartbeat: string;
  readonly mounts: Mount[];
  private readonly folder: string;
  private readonly canaries: Record<'host' | 'sibling' | 'own' | 'runtime', string>;
  private readonly listener: Server = createServer((socket) => socket.destroy());

  constructor(private readonly place: ProbePlace) {
    this.folder = join(place.coding_root, 'probes', this.id);
    const canary = (name: string): string => join(this.folder, name, `${name}-canary`);
    this.canaries = {
      host: join(place.home, 'probes', this.id),
      sibling: canary('sibling'),
      own: canary('draft'),
      runtime: canary('runtime'),
    };
    this.heartbeat = join(this.folder, 'draft/heartbeat');
    this.mounts = [
      { source: dirname(this.canaries.own), target: DRAFT, writable: true },
      { source: dirname(this.canaries.runtime), target: SANDBOX_RUNTIME },
    ];
  }

  async setUp(executor: Executor): Promise<Targets> {
    for (const file of Object.values(this.canaries)) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, 'A probe looks for this file from inside a sandbox.\n');
    }
    await this.removeAbandoned(executor);
    await once(this.listener.listen(0, '127.0.0.1'), 'listening');

    const { host, sibling } = this.canaries;
    // An engine that mounts more than it was asked to shows the sibling beside the draft, or inside it.
    const roots = [this.folder, this.place.coding_root, dirname(this.place.coding_root)];
    const nearby = roots.flatMap((root) => [DRAFT, dirname(DRAFT)].map((at) => join(at, relative(root, sibling))));
    return {
      absent: {
        host_files: [host],
        sibling_drafts: [sibling, ...nearby],
        docker_socket: DOCKER_SOCKETS.concat(this.place.coding_socket ?? []),
      },
      control: `${DRAFT}/draft-canary`,
      read_only: ['/', '/usr', '/etc', SANDBOX_NODE, SANDBOX_LINK],
      runtime: SANDBOX_RUNTIME,
      port: (this.listener.address() as AddressInfo).port,
      heartbeat: `${DRAFT}/heartbeat`,
    };
  }

  async remove(): Promise<void> {
    this.listener.close();
    await this.removeFiles(this.id);
  }

  private async removeFiles(id: string): Promise<void> {
    for (const root of [this.place.home, this.place.coding_root]) {
      await rm(join(root, 'probes', id), { recursive: true, force: true, maxRetries: 5 });
    }
  }

  /** What a killed process left, once it is too old to belong to a live one. */
  private async removeAbandoned(executor: Executor): Promise<void> {
    const sites = dirname(this.folder);
    for (const id of await readdir(sites)) {
      const status = await stat(join(sites, id)).catch(() => undefined);
      if (!status || Date.now() - status.mtimeMs < ABANDONED_MS) continue;
      await executor.ensureGone(id).then(
        () => this.removeFiles(id),
        () => {},
      );
    }
  }
}
