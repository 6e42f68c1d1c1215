import { failureOf, HarnessError, type Readiness } from '@harness/contracts';
import type { Command } from 'commander';
import { connect } from '../connection/connect.js';
import { EXIT } from '../exit-codes.js';
import { print } from '../output.js';
import { checksText, runtimesText, type Check } from '../text/readiness.js';

type Report = Readiness & { host_running: boolean };

const isLocal = (): boolean => !process.env.HARNESS_URL;

/** The running host's word or, with no host, what one would find on this machine. */
async function report(): Promise<Report> {
  try {
    return { host_running: true, ...(await connect().get_readiness({})) };
  } catch (error) {
    if (!(error instanceof HarnessError && error.code === 'not_running' && isLocal())) throw error;
    const { examineHere, loadSettings } = await import('@harness/local-host');
    return { host_running: false, ...(await examineHere(loadSettings())) };
  }
}

function checksOf({ executor, probes, problem, warnings, runtimes, default_agent }: Report): Check[] {
  const found = probes.map(({ name, passed, cause }): Check => ({
    name: `${executor}: ${name}`,
    status: passed ? 'ok' : 'failed',
    detail: cause,
  }));
  if (problem && probes.every(({ passed }) => passed))
    found.push({ name: 'runner', status: 'failed', detail: problem });
  for (const detail of warnings) found.push({ name: `${executor}: limits`, status: 'warning', detail });
  for (const { id, version, status, problem: detail } of runtimes) {
    const name = `${id} ${version}`;
    if (status === 'probe_failed') found.push({ name, status: 'warning', detail: 'It waits for the runner.' });
    else if (!detail) found.push({ name, status: 'ok', detail: status.replaceAll('_', ' ') });
    else found.push({ name, status: status === 'unverified' || id === default_agent ? 'failed' : 'warning', detail });
  }
  if (runtimes.length > 0 && !runtimes.some(({ id }) => id === default_agent)) {
    const detail = `The registry has no ${default_agent}, so each task must name its agent. Set HARNESS_AGENT.`;
    found.push({ name: 'default agent', status: 'warning', detail });
  }
  return found;
}

async function attempt(name: string, check: () => Promise<Check[]>): Promise<Check[]> {
  return check().catch((error: unknown) => [{ name, status: 'failed', detail: failureOf(error).message }]);
}

async function checksWithNoHost(): Promise<Check[]> {
  const { harnessCommand, loadSettings, packagesToRun, requirePackages } = await import('@harness/local-host');
  const detail = `None is running. Start it with \`${harnessCommand(process.env)} service start\`.`;
  const programs = await attempt('programs', async () => {
    requirePackages(packagesToRun(loadSettings()));
    return [{ name: 'programs', status: 'ok' }];
  });
  return [{ name: 'host', status: 'warning', detail }, ...programs];
}

async function doctor(_options: object, command: Command): Promise<void> {
  let found: Report | undefined;
  const checks = await attempt('host', async () => {
    found = await report();
    const host: Check[] = found.host_running ? [{ name: 'host', status: 'ok' }] : await checksWithNoHost();
    return [...host, ...checksOf(found)];
  });
  const failed = checks.find(({ status }) => status === 'failed');
  const error = failed && { code: 'not_ready', message: `${failed.name}: ${failed.detail}` };
  print(command, { ok: !failed, error, checks, ...found }, () => checksText(checks));
  if (failed) process.exitCode = EXIT.failure;
}

export function registerDoctor(program: Command): void {
  program
    .command('list')
    .description("show each agent's version, digest, model and readiness")
    .action(async (_options: object, command: Command) => {
      const found = await report();
      print(command, found, () => runtimesText(found));
    });
  program.command('doctor').description('check the host, its sandbox and its agents').action(doctor);
}
