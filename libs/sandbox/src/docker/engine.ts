import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import { HarnessError, messageOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import type Docker from 'dockerode';

const DEFAULT_SOCKET = '/var/run/docker.sock';
const CALL_TIMEOUT_MS = 60_000;

export type EngineSettings = Pick<Settings, 'coding_socket' | 'compose_project'>;

/** The part of `docker info` that shapes a sandbox. */
export interface EngineInfo {
  NCPU: number;
  MemoryLimit: boolean;
  PidsLimit: boolean;
  CpuCfsQuota: boolean;
  OperatingSystem: string;
  SecurityOptions: string[] | null;
}

export interface Engine {
  docker: Docker;
  info: EngineInfo;
  /** The engine's name for a real path of this process. They differ when this process runs in a container. */
  pathOf(path: string): string;
}

/** Options that bound one call to the engine. */
export function bounded(): { abortSignal: AbortSignal } {
  return { abortSignal: AbortSignal.timeout(CALL_TIMEOUT_MS) };
}

export function hasStatus(error: unknown, status: number): boolean {
  return (error as { statusCode?: number }).statusCode === status;
}

function pathThrough(mounts: { Source: string; Destination: string }[], path: string): string {
  const [innermost] = mounts
    .filter(({ Source, Destination }) => Source && `${path}/`.startsWith(`${Destination}/`))
    .sort((a, b) => b.Destination.length - a.Destination.length);
  if (innermost) return join(innermost.Source, relative(innermost.Destination, path));
  throw new HarnessError('sandbox_failed', `${path} is in none of the runner's mounts. See docs/compose.md.`);
}

/** Throws `sandbox_failed` unless an engine answers on the socket. */
export async function connectEngine({ coding_socket, compose_project }: EngineSettings): Promise<Engine> {
  const socketPath = coding_socket ?? DEFAULT_SOCKET;
  // Loaded here, so that a host with another executor does not carry it.
  const { default: Dockerode } = await import('dockerode');
  // The empty values keep DOCKER_HOST and its kin from choosing another engine.
  const docker = new Dockerode({ socketPath, host: undefined, protocol: 'http' });
  try {
    const info = await (docker.info as (options: object) => Promise<EngineInfo>).call(docker, bounded());
    if (!compose_project) return { docker, info, pathOf: (path) => path };
    const { Mounts } = await docker.getContainer(hostname()).inspect(bounded());
    return { docker, info, pathOf: (path) => pathThrough(Mounts, path) };
  } catch (error) {
    throw new HarnessError(
      'sandbox_failed',
      `The Docker engine at ${socketPath} cannot be used (${messageOf(error).trim()}). ` +
        'Start it and check your access to it, or name its socket with --coding-socket or HARNESS_CODING_SOCKET.',
    );
  }
}
