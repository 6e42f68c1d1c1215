// Started by `startHost`, which reads one report from the IPC channel.
// The host stops when that channel closes, unless it was started with `--background` and has become healthy.
import { failureOf, HarnessError } from '@harness/contracts';
import { loadSettings } from '@harness/platform';
import type { StartReport } from './control.js';
import { checkExternalServers } from './external-servers.js';
import { claimHome } from './home.js';
import { LogFile } from './log-file.js';
import { claimPort } from './public-port.js';
import { Supervisor } from './supervisor.js';

let followsCaller = true;
const stopRequested = new Promise<void>((resolve) => {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => resolve());
  process.on('disconnect', () => followsCaller && resolve());
  if (!process.connected) resolve();
});

function report(message: StartReport): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

async function supervise(): Promise<void> {
  const settings = loadSettings();
  await claimHome(settings.home);
  await claimPort(settings);
  await checkExternalServers(settings);
  process.chdir(settings.home);

  const log = new LogFile(settings.home, 'supervisor');
  const supervisor = new Supervisor(settings, log);
  try {
    const host = await Promise.race([supervisor.start(), stopRequested]);
    if (!host) throw new HarnessError('not_running', 'The host was stopped before it was ready.');
    log.note(`ready at ${host.url}`);
    followsCaller = !process.argv.includes('--background');
    await report({ host });
    await stopRequested;
  } finally {
    await supervisor.stop();
    log.note('stopped');
  }
}

try {
  await supervise();
  process.exit(0);
} catch (error) {
  await report({ error: failureOf(error) });
  process.exit(1);
}
