import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { HarnessError, messageOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { LinkClient } from '../link/link-client.js';
import type { Executor, Sandbox, SandboxSpec } from '../sandbox.js';
import { launch } from './launch.js';
import { endNamespace, identify, type ProcessIdentity } from './process-identity.js';

const START_TIMEOUT_MS = 30_000;
const MAX_COMPLAINT_CHARS = 2000;

const NAMESPACE_REFUSAL = /namespace|uid.map|unshare failed|RTM_NEWADDR|RTM_NEWLINK|mount proc|propagation/i;
const NAMESPACE_FIX =
  'This system does not allow the user namespaces that a sandbox needs. On Ubuntu, give bwrap an AppArmor profile or ' +
  'run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. Elsewhere, check `sysctl user.max_user_namespaces ' +
  "kernel.unprivileged_userns_clone`, or the container's security options.";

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

  constructor(settings: Pick<Settings, 'home' | 'coding_root' | 'workspace_roots'>) {
    this.records = join(settings.coding_root, 'sandboxes');
    this.secret = [settings.home, settings.coding_root, ...settings.workspace_roots, homedir()];
  }

  async start(spec: SandboxSpec): Promise<Sandbox> {
    await mkdir(this.records, { recursive: true, mode: 0o700 });
    const { child, info } = launch(spec.mounts, this.secret);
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
      await writeFile(this.recordOf(spec.id), JSON.stringify(init), { flag: 'wx' });
    } catch (error) {
      abandon();
      if (init) await endNamespace(init);
      throw error instanceof HarnessError ? error : startFailure(messageOf(error));
    } finally {
      clearTimeout(timer);
    }

    let forgotten: Promise<void> | undefined;
    const stop = async (): Promise<void> => {
      await endNamespace(init);
      await (forgotten ??= rm(this.recordOf(spec.id), { force: true }));
    };
    return { spawn: (command) => link.spawn(command), stop, ended: link.closed.then(stop).catch(() => undefined) };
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
    if (record.endsWith('}')) await endNamespace(JSON.parse(record) as ProcessIdentity);
    await rm(this.recordOf(id), { force: true });
  }

  private recordOf(id: string): string {
    return join(this.records, `${encodeURIComponent(id)}.json`);
  }
}
