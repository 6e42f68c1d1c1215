import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { HarnessError, type Failure } from '@harness/contracts';
import { homeOf, loadSettings, packagePath, type Settings } from '@harness/platform';
import { Registry } from '@harness/runtimes';
import { prepareSandboxImage, usesDocker } from '@harness/sandbox';
import { loggedFailure } from './child.js';
import { composeProcesses, composeStop, composeUp } from './compose/compose-host.js';
import { harnessCommand } from './harness-command.js';
import { untilHealthy } from './health.js';
import { createHome, findHost, isUnclaimed, type HostRecord } from './home.js';
import { LogFile } from './log-file.js';
import { packagesToRun, requirePackages } from './system-packages.js';

/** Longer than all the processes' own limits together. */
const STOP_TIMEOUT_SECONDS = 90;

export type StartReport = { host: HostRecord } | { error: Failure };

export interface StartedHost {
  host: HostRecord;
  already_running: boolean;
  /** Only for a host that this call started in the foreground. `ended` rejects if the supervisor crashes. */
  foreground?: { stop(): void; ended: Promise<void> };
}

async function withProcesses(host: HostRecord, env: NodeJS.ProcessEnv): Promise<HostRecord> {
  return host.compose_project ? { ...host, processes: await composeProcesses(host.compose_project, env) } : host;
}

/** The home's host once it is healthy, or undefined if there is none or it ends meanwhile. */
async function joinHost(home: string): Promise<StartedHost | undefined> {
  const found = await findHost(home);
  const host = found && (await untilHealthy(home, found.url, () => isUnclaimed(home))) && (await findHost(home));
  return host ? { host: await withProcesses(host, process.env), already_running: true } : undefined;
}

async function launchSupervisor(home: string, env: NodeJS.ProcessEnv, foreground: boolean): Promise<StartedHost> {
  const log = new LogFile(home, 'supervisor');
  log.note('starting');
  const crashOutput = openSync(log.path, 'a', 0o600);
  const command = [packagePath('dist/supervisor.js'), ...(foreground ? [] : ['--background'])];
  const child = spawn(process.execPath, command, {
    env,
    detached: true,
    stdio: ['ignore', 'ignore', crashOutput, 'ipc'],
  });
  closeSync(crashOutput);

  const ended = once(child, 'close').then(() => {
    if (child.exitCode !== 0) throw loggedFailure(`The supervisor ended with ${child.signalCode ?? 'an error'}.`, log);
  });
  const [report] = (await Promise.race([once(child, 'message'), ended])) as [StartReport];
  if ('error' in report) {
    await ended.catch(() => undefined);
    throw HarnessError.from(report.error);
  }

  const started = { host: report.host, already_running: false };
  if (foreground) return { ...started, foreground: { stop: () => child.kill('SIGTERM'), ended } };
  child.disconnect();
  child.unref();
  return started;
}

async function launchCompose(settings: Settings, env: NodeJS.ProcessEnv, foreground: boolean): Promise<StartedHost> {
  await composeUp(settings, env);
  const started = { host: await runningHost(env), already_running: false };
  if (!foreground) return started;
  const stopRequest = new AbortController();
  // Nothing else keeps this process alive.
  const waiting = setInterval(() => {}, 2 ** 30);
  const ended = once(stopRequest.signal, 'abort').then(async () => {
    clearInterval(waiting);
    await stopHost(env);
  });
  return { ...started, foreground: { stop: () => stopRequest.abort(), ended } };
}

/**
 * Resolves once the home's host is healthy, whoever started it. Without Compose, a start that fails leaves nothing
 * running, and a foreground host stops when this process ends.
 */
export async function startHost(
  env: NodeJS.ProcessEnv,
  { foreground = false, compose = process.platform === 'darwin' }: { foreground?: boolean; compose?: boolean },
): Promise<StartedHost> {
  const settings = loadSettings(env);
  const { home } = settings;
  // A registry that is refused starts nothing.
  Registry.load(settings.registry);
  // Compose knows what runs already, and a record that its killed gateway left says nothing.
  const running = compose ? undefined : await joinHost(home);
  if (running) return running;
  if (settings.compose_project) {
    throw new HarnessError('already_running', "This is one of a host's containers. Start it with `docker compose up`.");
  }
  if (!compose) requirePackages(packagesToRun(settings));
  await createHome(home);
  if (compose) return launchCompose(settings, env, foreground);
  if (usesDocker(settings)) await prepareSandboxImage(settings, console.error);
  try {
    return await launchSupervisor(home, env, foreground);
  } catch (error) {
    const lostRace = error instanceof HarnessError && error.code === 'already_running';
    const winner = lostRace && (await joinHost(home));
    if (!winner) throw error;
    return winner;
  }
}

/** Resolves once every process of the host is gone, to whether there was a host. */
export async function stopHost(env: NodeJS.ProcessEnv): Promise<boolean> {
  const home = homeOf(env);
  const host = await findHost(home);
  if (!host) return false;
  if (host.pid === undefined) {
    await composeStop(host.compose_project!, env);
    return true;
  }
  process.kill(host.pid, 'SIGTERM');
  if (await isUnclaimed(home, STOP_TIMEOUT_SECONDS)) return true;
  throw new HarnessError('unavailable', `The host has not stopped. \`kill -9 ${host.pid}\` ends all of it.`);
}

export async function runningHost(env: NodeJS.ProcessEnv): Promise<HostRecord> {
  const home = homeOf(env);
  const host = await findHost(home);
  if (host) return withProcesses(host, env);
  throw new HarnessError(
    'not_running',
    `No host runs in ${home}. Start it with \`${harnessCommand(env)} service start\`.`,
  );
}
