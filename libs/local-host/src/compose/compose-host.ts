import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { HarnessError } from '@harness/contracts';
import { packagePath, type Settings } from '@harness/platform';
import type { HostRecord } from '../home.js';
import { findProgram } from '../programs.js';
import { PROCESS_NAMES } from '../services.js';
import { isWithin } from './service-settings.js';

const READY_TIMEOUT_SECONDS = 300;

/** Runs the `docker` command. Its progress goes to standard error, and the result is what it prints. */
export async function docker(args: string[], env: NodeJS.ProcessEnv, output: 'pipe' | 2 = 'pipe'): Promise<string> {
  const line = `docker ${args.join(' ')}`;
  if (!findProgram('docker')) {
    throw new HarnessError('missing_program', `This needs Docker. Install it, or run this where it is: ${line}`);
  }
  const child = spawn('docker', args, { env, cwd: packagePath(), stdio: ['ignore', output, 2] });
  const [printed] = await Promise.all([child.stdout ? text(child.stdout) : '', once(child, 'close')]);
  if (child.exitCode === 0) return printed;
  throw new HarnessError('unavailable', `\`${line}\` failed. The cause is above, or in \`docker compose logs\`.`);
}

function commonFolder(paths: string[]): string {
  let folder = paths[0] ?? '/';
  while (!paths.every((path) => isWithin(path, folder))) folder = dirname(folder);
  return folder;
}

/** Builds what changed and starts the stack. It passes on the settings that Compose cannot read from config.toml. */
export async function composeUp(settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  const { home, port, workspace_roots, coding_root, coding_socket, registry } = settings;
  const variables = {
    ...env,
    HARNESS_HOME: env.HARNESS_HOME && home,
    HARNESS_PORT: String(port),
    HARNESS_WORKSPACE_ROOTS: workspace_roots.join(delimiter),
    HARNESS_WORKSPACE_MOUNT:
      env.HARNESS_WORKSPACE_MOUNT ??
      commonFolder([...workspace_roots, ...(isWithin(coding_root, home) ? [] : [coding_root])]),
    HARNESS_CODING_ROOT: coding_root,
    HARNESS_CODING_SOCKET: coding_socket,
    HARNESS_REGISTRY: registry,
  };
  await docker(['compose', 'up', '--build', '--wait', `--wait-timeout=${READY_TIMEOUT_SECONDS}`], variables, 2);
}

export async function composeStop(project: string, env: NodeJS.ProcessEnv): Promise<void> {
  await docker(['compose', '-p', project, 'stop'], env, 2);
}

/** The containers' first processes, as the engine numbers them. Empty where there is no `docker` command to ask. */
export async function composeProcesses(project: string, env: NodeJS.ProcessEnv): Promise<HostRecord['processes']> {
  if (!findProgram('docker')) return [];
  const ids = (await docker(['compose', '-p', project, 'ps', '--quiet'], env)).split('\n').filter(Boolean);
  if (ids.length === 0) return [];
  const format = '--format={{index .Config.Labels "com.docker.compose.service"}} {{.State.Pid}}';
  const rows = (await docker(['inspect', format, ...ids], env)).split('\n').map((row) => row.split(' '));
  return PROCESS_NAMES.flatMap((name) =>
    rows.flatMap(([service, pid]) => (service === name ? { name, pid: Number(pid) } : [])),
  );
}

/** The arguments of `docker` that print one process's log. `setup` does there what the supervisor does elsewhere. */
export function composeLogArguments(project: string, name: string, lines: number): string[] {
  return ['compose', '-p', project, 'logs', '--no-log-prefix', `--tail=${lines}`, name.replace('supervisor', 'setup')];
}
