import { HarnessError, visible } from '@harness/contracts';
import type { LogLine, StartedHost } from '@harness/local-host';
import type { Command } from 'commander';
import { print, wantsJson } from '../output.js';

function welcome({ host: { url }, already_running, foreground }: StartedHost, harness: string): string {
  return [
    `Harness Host ${already_running ? 'is already running' : 'is running'} at ${url}`,
    '',
    `Give it an API key${foreground ? ', from another terminal' : ''}:`,
    `  ${harness} auth set anthropic`,
    'Open the inbox:',
    `  ${harness} open`,
    `Connect an MCP client to ${url}/mcp with the header "Authorization: Bearer TOKEN". Make the token with:`,
    `  ${harness} token create --role client`,
    '',
    foreground ? 'Ctrl-C stops the host.' : `Stop the host:\n  ${harness} service stop`,
  ].join('\n');
}

async function start(
  options: { foreground?: boolean; codingRoot?: string; harnessConfig?: string },
  command: Command,
): Promise<void> {
  const { harnessCommand, startHost, whyUnhealthy } = await import('@harness/local-host');
  const env = {
    ...process.env,
    HARNESS_CODING_ROOT: options.codingRoot ?? process.env.HARNESS_CODING_ROOT,
    HARNESS_REGISTRY: options.harnessConfig ?? process.env.HARNESS_REGISTRY,
  };
  const started = await startHost(env, options.foreground === true);
  const { host, already_running, foreground } = started;
  if (foreground) for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => foreground.stop());
  if (already_running && options.codingRoot)
    console.error('--coding-root has no effect on a running host. Stop it first.');
  if (already_running && options.harnessConfig)
    console.error('--harness-config has no effect on a running host. Stop it first.');
  const failure = await whyUnhealthy(host.url);
  if (failure?.code === 'not_ready') {
    const message = `${failure.message} The host stays up at ${host.url}, and tries again by itself.`;
    if (!foreground) throw new HarnessError(failure.code, message);
    console.error(visible(message));
  }
  print(command, { url: host.url, processes: host.processes, already_running }, () =>
    welcome(started, harnessCommand(env)),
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
  const { url, processes } = await runningHost(process.env);
  const rows = processes.map(({ name, pid }) => `  ${name.padEnd(16)}pid ${pid}`);
  print(command, { url, processes }, () => [`Harness Host is running at ${url}`, ...rows].join('\n'));
}

async function logs(only: string | undefined, options: { follow?: boolean }, command: Command): Promise<void> {
  if (options.follow && wantsJson(command)) {
    throw new HarnessError('invalid_input', '--json prints one value, and --follow never ends. Use one of them.');
  }
  const { followLogs, readLogs } = await import('@harness/local-host');
  const show = ({ name, line }: LogLine): string => visible(only ? line : `${name.padEnd(15)}| ${line}`);
  const lines = readLogs(process.env, only);
  print(command, { lines }, () => lines.map(show).join('\n') || 'Nothing is logged yet.');
  if (options.follow) followLogs(process.env, only, (line) => console.log(show(line)));
}

export function registerService(program: Command): void {
  const service = program.command('service').description('start, stop and watch the host on this machine');
  service
    .command('start')
    .description('start the host, and return once it can take a task')
    .option('--foreground', 'stay in this terminal; Ctrl-C stops the host')
    .option('--coding-root <dir>', 'where drafts live (default: coding/ in the home)')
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
