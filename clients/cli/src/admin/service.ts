import { HarnessError, visible } from '@harness/contracts';
import type { HostRecord, LogLine, StartedHost } from '@harness/local-host';
import type { Command } from 'commander';
import { print, wantsJson } from '../output.js';

interface StartOptions {
  foreground?: boolean;
  compose?: boolean;
  codingRoot?: string;
  codingSocket?: string;
  harnessConfig?: string;
}

function whereItRuns({ url, compose_project }: HostRecord): string {
  return `at ${url}${compose_project ? `, under Docker Compose (project ${compose_project})` : ''}`;
}

function welcome({ host, already_running, foreground }: StartedHost, harness: string, steps: string[]): string {
  return [
    `Harness Host ${already_running ? 'is already running' : 'is running'} ${whereItRuns(host)}`,
    '',
    ...steps,
    '',
    foreground ? 'Ctrl-C stops the host.' : `Stop the host:\n  ${harness} service stop`,
  ].join('\n');
}

async function start(options: StartOptions, command: Command): Promise<void> {
  const { firstSteps, harnessCommand, startHost, whyUnhealthy } = await import('@harness/local-host');
  const flags = [
    ['--coding-root', 'HARNESS_CODING_ROOT', options.codingRoot],
    ['--coding-socket', 'HARNESS_CODING_SOCKET', options.codingSocket],
    ['--harness-config', 'HARNESS_REGISTRY', options.harnessConfig],
  ].filter((flag): flag is [string, string, string] => flag[2] !== undefined);
  const env = { ...process.env, ...Object.fromEntries(flags.map(([, variable, value]) => [variable, value])) };
  const started = await startHost(env, options);
  const { host, already_running, foreground } = started;
  if (foreground) for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => foreground.stop());
  if (already_running)
    for (const [flag] of flags) console.error(`${flag} has no effect on a running host. Stop it first.`);
  const failure = await whyUnhealthy(host.url);
  if (failure?.code === 'not_ready') {
    const message = `${failure.message} The host stays up at ${host.url}, and tries again by itself.`;
    if (!foreground) throw new HarnessError(failure.code, message);
    console.error(visible(message));
  }
  const harness = harnessCommand(env);
  print(command, { url: host.url, processes: host.processes, already_running }, () =>
    welcome(started, harness, firstSteps(host.url, harness, foreground !== undefined)),
  );
  await foreground?.ended;
}

async function stop(_options: object, command: Command): Promise<void> {
  const { stopHost } = await import('@harness/local-host');
  const was_running = await stopHost(process.env);
  print(command, { was_running }, () => (was_running ? 'The host has stopped.' : 'The host was not running.'));
}

async function status(_options: object, command: Command): Promise<void> {
  const { runningHost } = await import('@harness/local-host');
  const host = await runningHost(process.env);
  const { url, processes } = host;
  const rows = processes.map(({ name, pid }) => `  ${name.padEnd(16)}pid ${pid}`);
  print(command, { url, processes }, () => [`Harness Host is running ${whereItRuns(host)}`, ...rows].join('\n'));
}

async function logs(only: string | undefined, options: { follow?: boolean }, command: Command): Promise<void> {
  if (options.follow && wantsJson(command)) {
    throw new HarnessError('invalid_input', '--json prints one value, and --follow never ends. Use one of them.');
  }
  const { followLogs, readLogs } = await import('@harness/local-host');
  const show = ({ name, line }: LogLine): string => visible(only ? line : `${name.padEnd(15)}| ${line}`);
  const lines = await readLogs(process.env, only);
  print(command, { lines }, () => lines.map(show).join('\n') || 'Nothing is logged yet.');
  if (options.follow) await followLogs(process.env, only, (line) => console.log(show(line)));
}

export function registerService(program: Command): void {
  const service = program.command('service').description('start, stop and watch the host on this machine');
  service
    .command('start')
    .description('start the host, and return once it can take a task')
    .option('--foreground', 'stay in this terminal; Ctrl-C stops the host')
    .option('--coding-root <dir>', 'where drafts live (default: coding/ in the home)')
    .option('--coding-socket <path>', 'run sandboxes on the Docker engine at this socket')
    .option('--compose', 'run the host under Docker Compose (always so on macOS)')
    .option('--harness-config <file>', 'a registry of runtimes (default: the built-in pins)')
    .action(start);
  service.command('stop').description('stop the host and all its processes').action(stop);
  service.command('status').description("show the host's address and processes").action(status);
  service
    .command('logs')
    .description("show the end of the host's logs")
    .argument('[name]', 'a service, or postgres, nats, migrate or supervisor (default: all)')
    .option('-f, --follow', 'keep printing new lines')
    .action(logs);
}
