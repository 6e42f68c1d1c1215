import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { mkdir, rmdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Settings } from '@harness/platform';

export type Limits = Settings['limits'];

export const CONTROLLERS = ['memory', 'pids', 'cpu'] as const;
export type Controller = (typeof CONTROLLERS)[number];

const PERIOD_US = 100_000;
const MAX_PAUSE_MS = 2000;
const SYSTEMD_TIMEOUT_MS = 5000;
/** A shell that moves itself into each cgroup before `--`, and becomes the command after it. */
const JOIN = 'while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done; shift; exec env -i "$@"';
const OWN_CONTROLLERS = 'cat "/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)/cgroup.controllers"';

/** How this system lets the host limit a sandbox. */
export interface Cgroups {
  controllers: Controller[];
  /** The folders that `enter` makes for this name. */
  foldersOf(name: string): string[];
  /** The start of a command line that runs the rest under the limits. */
  enter(name: string): Promise<string[]>;
}

/** A cgroup of this process, in which it can make others with this controller. */
interface Parent {
  controller: Controller;
  folder: string;
  version: 1 | 2;
}

function mayWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Only this process's own cgroups count, so that whatever limits the host goes on limiting its sandboxes. */
export function findParents(proc = '/proc/self'): Parent[] {
  const lines = (file: string): string[] => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
  const memberships = lines(`${proc}/cgroup`).map((line) => /^\d+:([^:]*):(.*)$/.exec(line) ?? []);
  const mounts = lines(`${proc}/mountinfo`).map((line) => line.split(' '));
  return CONTROLLERS.flatMap((controller) => {
    const legacy = memberships.find(([, names = '']) => names.split(',').includes(controller));
    const [, , path] = legacy ?? memberships.find(([, names]) => names === '') ?? [];
    const [, , , root, point] =
      mounts.find((mount) =>
        legacy
          ? mount.at(-3) === 'cgroup' && mount.at(-1)?.split(',').includes(controller)
          : mount.at(-3) === 'cgroup2',
      ) ?? [];
    if (!path || !root || !point || relative(root, path).startsWith('..')) return [];
    const folder = join(point, relative(root, path));
    const offered = legacy ?? lines(`${folder}/cgroup.subtree_control`)[0]?.split(' ').includes(controller);
    return offered && mayWrite(folder) ? { controller, folder, version: legacy ? 1 : 2 } : [];
  });
}

async function limit({ controller, version }: Parent, folder: string, limits: Limits): Promise<void> {
  const bytes = limits.memory_megabytes * 2 ** 20;
  const quota_us = Math.round(limits.cpus * PERIOD_US);
  const set = (file: string, value: number | string): Promise<void> => writeFile(join(folder, file), String(value));
  if (controller === 'pids') return set('pids.max', limits.processes);
  if (controller === 'cpu') {
    if (version === 2) return set('cpu.max', `${quota_us} ${PERIOD_US}`);
    return set('cpu.cfs_quota_us', quota_us).catch((error: NodeJS.ErrnoException) => {
      // Version 1 refuses a quota above that of a cgroup further up, which then applies.
      if (error.code !== 'EINVAL') throw error;
    });
  }
  await set(version === 2 ? 'memory.max' : 'memory.limit_in_bytes', bytes);
  const swap = version === 2 ? 'memory.swap.max' : 'memory.memsw.limit_in_bytes';
  if (existsSync(join(folder, swap))) await set(swap, version === 2 ? 0 : bytes);
}

export function ownCgroups(parents: Parent[], limits: Limits): Cgroups {
  return {
    controllers: parents.map(({ controller }) => controller),
    foldersOf: (name) => [...new Set(parents.map(({ folder }) => join(folder, name)))],
    async enter(name) {
      const doors = new Set<string>();
      for (const parent of parents) {
        const folder = join(parent.folder, name);
        await mkdir(folder, { recursive: true });
        await limit(parent, folder, limits);
        // Through `tasks`, a thread moves itself without waiting for a lock over the whole system.
        doors.add(join(folder, parent.version === 2 ? 'cgroup.procs' : 'tasks'));
      }
      return doors.size > 0 ? ['/bin/sh', '-c', JOIN, 'sh', ...doors, '--'] : [];
    },
  };
}

/** A transient scope for each sandbox, which systemd removes when it is empty. Undefined if no manager gives one. */
export async function systemdCgroups(limits: Limits): Promise<Cgroups | undefined> {
  const uid = process.getuid?.();
  const manager = uid === 0 ? ['systemd-run'] : [`XDG_RUNTIME_DIR=/run/user/${uid}`, 'systemd-run', '--user'];
  const { memory_megabytes, processes, cpus } = limits;
  const bounds = [
    `MemoryMax=${memory_megabytes}M`,
    'MemorySwapMax=0',
    `TasksMax=${processes}`,
    `CPUQuota=${Math.round(cpus * 100)}%`,
  ];
  // Newer versions end a whole scope when one process runs out of memory. Older ones do not know the property.
  for (const properties of [[...bounds, 'OOMPolicy=continue'], bounds]) {
    const options = ['--scope', '--quiet', '--collect', ...properties.map((property) => `--property=${property}`)];
    const args = [`PATH=${process.env.PATH}`, ...manager, ...options, '--', 'env', '-i'];
    const trial = promisify(execFile)('env', [...args, 'sh', '-c', OWN_CONTROLLERS], { timeout: SYSTEMD_TIMEOUT_MS });
    const given = (await trial.catch(() => undefined))?.stdout.split(/\s/);
    if (!given) continue;
    const controllers = CONTROLLERS.filter((controller) => given.includes(controller));
    return { controllers, foldersOf: () => [], enter: () => Promise.resolve(['env', ...args]) };
  }
  return undefined;
}

export async function findCgroups(limits: Limits): Promise<Cgroups> {
  const own = ownCgroups(findParents(), limits);
  const managed = own.controllers.length < CONTROLLERS.length ? await systemdCgroups(limits) : undefined;
  return managed && managed.controllers.length > own.controllers.length ? managed : own;
}

/** Bubblewrap's outer process leaves a moment after the sandbox. A cgroup that stays behind holds nothing. */
export async function removeCgroups(folders: string[]): Promise<void> {
  const isBusy = (error: NodeJS.ErrnoException): boolean => error.code === 'EBUSY';
  for (const folder of folders) {
    for (let pause_ms = 1; pause_ms < MAX_PAUSE_MS && (await rmdir(folder).then(() => false, isBusy)); pause_ms *= 2) {
      await delay(pause_ms);
    }
  }
}
