import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { HarnessError, messageOf } from '@harness/contracts';
import { sha256, type Settings } from '@harness/platform';
import { LinkClient } from '../link/link-client.js';
import type { Executor, Sandbox, SandboxSpec } from '../sandbox.js';
import { CONTROLLERS, findCgroups, removeCgroups, type Cgroups, type Limits } from './cgroups.js';
import { findBubblewrap, launch, type Confinement } from './launch.js';
import { endNamespace, identify, type ProcessIdentity } from './process-identity.js';
import { canBoundScratch } from './scratch-space.js';

const START_TIMEOUT_MS = 30_000;
const MAX_COMPLAINT_CHARS = 2000;

const NAMESPACE_REFUSAL = /namespace|uid.map|unshare failed|RTM_NEWADDR|RTM_NEWLINK|mount proc|propagation/i;
const NAMESPACE_FIX =
  'This system does not allow the user namespaces that a sandbox needs. On Ubuntu, give bwrap an AppArmor profile or ' +
  'run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. Elsewhere, check `sysctl user.max_user_namespaces ' +
  "kernel.unprivileged_userns_clone`, or the container's security options.";

const LIMITED = { memory: 'memory', pids: 'processes', cpu: 'CPU' };

type SandboxRecord = ProcessIdentity & { cgroups?: string[] };

function startFailure(complaint: string): HarnessError {
  const fix = NAMESPACE_REFUSAL.test(complaint) ? NAMESPACE_FIX : 'Run `npm run setup`, then try again.';
  return new HarnessError('sandbox_failed', `The sandbox did not start (${complaint.trim() || 'no answer'}). ${fix}`);
}

/**
 * Each live sandbox has a record that names its first process. The record is written before anything but the link can
 * run, and removed once the process is gone, so a sandbox with no record has nothing running.
 */
export class BubblewrapExecutor implements Executor {
  readonly name = 'bubblewrap';
  private readonly records: string;
  private readonly secret: string[];
  private readonly limits: Limits;
  private cgroups?: Promise<Cgroups>;
  private boundsScratch?: Promise<boolean>;

  constructor(settings: Pick<Settings, 'home' | 'coding_root' | 'workspace_roots' | 'limits'>) {
    this.limits = settings.limits;
    this.records = join(settings.coding_root, 'sandboxes');
    this.secret = [settings.home, settings.coding_root, ...settings.workspace_roots, homedir()];
  }

  async start(spec: SandboxSpec): Promise<Sandbox> {
    await mkdir(this.records, { recursive: true, mode: 0o700 });
    const [cgroups, bounded] = await this.abilities();
    const name = this.cgroupOf(spec.id);
    try {
      const memory_megabytes = bounded ? this.limits.memory_megabytes : undefined;
      const confinement = { secret: this.secret, enter: await cgroups.enter(name), memory_megabytes };
      return await this.open(spec, confinement, cgroups.foldersOf(name));
    } catch (error) {
      await removeCgroups(cgroups.foldersOf(name));
      throw error instanceof HarnessError ? error : startFailure(messageOf(error));
    }
  }

  async warnings(): Promise<string[]> {
    const [{ controllers }, bounded] = await this.abilities();
    const unlimited = CONTROLLERS.flatMap((controller) =>
      controllers.includes(controller) ? [] : LIMITED[controller],
    );
    return [
      unlimited.length > 0 &&
        `This system delegates no cgroup for ${unlimited.join(', ')}, so a sandbox has no such limit. See docs/sandbox.md.`,
      !bounded && "This bubblewrap cannot bound a sandbox's /tmp. Install version 0.7 or later.",
    ].filter((warning) => warning !== false);
  }

  private async open(spec: SandboxSpec, confinement: Confinement, cgroups: string[]): Promise<Sandbox> {
    const { child, info } = launch(spec.mounts, confinement);
    let complaint = '';
    const complain = (text: string): void => void (complaint = (complaint + text).slice(0, MAX_COMPLAINT_CHARS));
    child.stderr.setEncoding('utf8').on('data', complain);
    child.on('error', (error) => complain(error.message));
    const closed = new Promise((resolve) => child.once('close', resolve));
    const link = new LinkClient(child.stdout, child.stdin, (connection) => spec.onConnection(connection));
    const abandon = (): void => {
      child.kill('SIGKILL');
      child.stdin.destroy();
    };

    const timer = setTimeout(abandon, START_TIMEOUT_MS);
    let init: ProcessIdentity | undefined;
    try {
      const [ready, report] = await Promise.all([link.ready, json(info).catch(() => undefined)]);
      init = ready ? identify((report as { 'child-pid': number })['child-pid']) : undefined;
      if (!init) throw await closed.then(() => startFailure(complaint));
      await writeFile(this.recordOf(spec.id), JSON.stringify({ ...init, cgroups }), { flag: 'wx' });
    } catch (error) {
      abandon();
      if (init) await endNamespace(init);
      throw error;
    } finally {
      clearTimeout(timer);
    }

    let forgotten: Promise<void> | undefined;
    const stop = async (): Promise<void> => {
      await endNamespace(init);
      await (forgotten ??= this.forget(spec.id, cgroups));
    };
    return {
      spawn: (command) => link.spawn(command),
      file: (request) => link.file(request),
      stop,
      ended: link.closed.then(stop).catch(() => undefined),
    };
  }

  async ensureGone(id: string): Promise<void> {
    const record = await readFile(this.recordOf(id), 'utf8').catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return '';
      throw new HarnessError(
        'sandbox_failed',
        `Could not read the sandbox's record: ${error.message}. Fix its access.`,
      );
    });
    // A record is cut short only by a crash before the first command, or by a power cut.
    const init = record.endsWith('}') ? (JSON.parse(record) as SandboxRecord) : undefined;
    if (init) await endNamespace(init);
    await this.forget(id, init?.cgroups ?? (await this.findCgroups()).foldersOf(this.cgroupOf(id)));
  }

  private async forget(id: string, cgroups: string[]): Promise<void> {
    await removeCgroups(cgroups);
    await rm(this.recordOf(id), { force: true });
  }

  private findCgroups(): Promise<Cgroups> {
    return (this.cgroups ??= findCgroups(this.limits));
  }

  private abilities(): Promise<[Cgroups, boolean]> {
    return Promise.all([this.findCgroups(), (this.boundsScratch ??= canBoundScratch(findBubblewrap()))]);
  }

  /** Distinct among all installations. */
  private cgroupOf(id: string): string {
    return `harness-${sha256(this.recordOf(id)).slice(0, 24)}`;
  }

  private recordOf(id: string): string {
    return join(this.records, `${encodeURIComponent(id)}.json`);
  }
}
