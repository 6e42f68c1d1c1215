import type { Settings } from '@harness/platform';
import type { ContainerCreateOptions, HostConfig } from 'dockerode';
import { SANDBOX_ENV, SANDBOX_HOME, SANDBOX_HOSTNAME, SANDBOX_LINK, SANDBOX_NODE } from '../layout.js';
import type { Mount } from '../sandbox.js';
import type { EngineInfo } from './engine.js';
import type { User } from './user.js';

export const OWNER_LABEL = 'harness-host.owner';
export const SANDBOX_LABEL = 'harness-host.sandbox';

/**
 * As the first process, bash collects orphans and takes no signal from inside. With job control it also ends when
 * the link is merely suspended, so a suspended link cannot keep the container alive after its runner.
 */
const FIRST_PROCESS = ['bash', '-c', `set -m; ${SANDBOX_NODE} ${SANDBOX_LINK}; exit`];

export interface ContainerPlan {
  name: string;
  id: string;
  owner: string;
  image: string;
  user: User;
  /** With sources as the engine knows them. */
  mounts: Mount[];
  limits: Settings['limits'];
  info: EngineInfo;
}

/** An engine refuses a limit that it cannot enforce, and more processors than it has. */
function resources({ limits, info }: ContainerPlan): HostConfig {
  const memory_bytes = limits.memory_megabytes * 2 ** 20;
  return {
    ...(info.MemoryLimit && { Memory: memory_bytes, MemorySwap: memory_bytes }),
    ...(info.PidsLimit && { PidsLimit: limits.processes }),
    ...(info.CpuCfsQuota && { NanoCpus: Math.round(Math.min(limits.cpus, info.NCPU) * 1e9) }),
  };
}

export function containerOptions(plan: ContainerPlan): ContainerCreateOptions {
  const { name, id, owner, image, user, mounts } = plan;
  const scratch = ['/tmp', '/var/tmp', SANDBOX_HOME].filter((path) => !mounts.some(({ target }) => target === path));
  return {
    name,
    Image: image,
    // An image that Compose built carries its project's label, and a sandbox is none of Compose's containers.
    Labels: { [OWNER_LABEL]: owner, [SANDBOX_LABEL]: id, 'com.docker.compose.project': '' },
    Hostname: SANDBOX_HOSTNAME,
    User: `${user.uid}:${user.gid}`,
    WorkingDir: '/',
    Entrypoint: ['env', '-i', ...Object.entries(SANDBOX_ENV).map((variable) => variable.join('='))],
    Cmd: FIRST_PROCESS,
    Healthcheck: { Test: ['NONE'] },
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    OpenStdin: true,
    // The link's input closes when the runner's connection does, however the runner ends.
    StdinOnce: true,
    HostConfig: {
      ...resources(plan),
      AutoRemove: true,
      NetworkMode: 'none',
      ExtraHosts: [`${SANDBOX_HOSTNAME}:127.0.0.1`],
      IpcMode: 'private',
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      ReadonlyRootfs: true,
      // Any other driver would store all of the link's traffic.
      LogConfig: { Type: 'none', Config: {} },
      Tmpfs: Object.fromEntries(scratch.map((path) => [path, `exec,mode=700,uid=${user.uid},gid=${user.gid}`])),
      Mounts: mounts.map(({ source, target, writable }) => ({
        Type: 'bind',
        Source: source,
        Target: target,
        ReadOnly: !writable,
      })),
    },
  };
}
