import { execFileSync } from 'node:child_process';
import { packagePath } from '@harness/platform';

export function docker(...args: string[]): string {
  return execFileSync('docker', args, { encoding: 'utf8' }).trim();
}

/** The socket of the engine that the `docker` command uses. */
export const socket = docker('context', 'inspect', '--format={{.Endpoints.docker.Host}}').replace('unix://', '');

/** docker-compose.yml, with its variables filled in. */
export function composeConfig(): Record<string, any> {
  return JSON.parse(docker('compose', '--project-directory', packagePath(), 'config', '--format=json'));
}
