import { execFileSync } from 'node:child_process';

export function docker(...args: string[]): string {
  return execFileSync('docker', args, { encoding: 'utf8' }).trim();
}

/** The socket of the engine that the `docker` command uses. */
export const socket = docker('context', 'inspect', '--format={{.Endpoints.docker.Host}}').replace('unix://', '');
