// The main process of a service's container: the service itself, and what a supervisor would otherwise do for it.
import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { messageOf } from '@harness/contracts';
import { loadSettings, packagePath, type Settings } from '@harness/platform';
import { whyUnhealthy } from '../health.js';
import { claimHome, recordFile, writeRecord } from '../home.js';
import { urlOf } from '../public-port.js';
import { firstSteps } from '../welcome.js';

/** The container's health check reads this file's age. */
const HEARTBEAT_FILE = '/tmp/alive';
const HEARTBEAT_MS = 2000;
const READY_POLL_MS = 100;
const UNREADY_POLL_MS = 2000;

function beat(): void {
  writeFileSync(HEARTBEAT_FILE, '');
}

/** The gateway stands for the whole host in the user's home. */
async function occupyHome(settings: Settings): Promise<void> {
  const { home, compose_project } = settings;
  await claimHome(home);
  writeRecord(home, { url: urlOf(settings), compose_project, processes: [] });
  process.once('exit', () => rmSync(recordFile(home), { force: true }));
}

/** Says what is in the way for as long as the host cannot take a task, and then how to use it. */
async function announce(url: string): Promise<void> {
  let said: string | undefined;
  for (let reason; (reason = (await whyUnhealthy(url))?.message) !== undefined; said = reason) {
    if (reason !== said) console.log(`Harness Host is not ready. ${reason}`);
    await sleep(reason === said ? UNREADY_POLL_MS : READY_POLL_MS);
  }
  const steps = firstSteps(url, 'docker compose exec gateway harness', true);
  console.log(['', `Harness Host is running at ${url}`, '', ...steps, ''].join('\n'));
}

try {
  const name = process.argv[2]!;
  const settings = loadSettings();
  if (name === 'gateway') await occupyHome(settings);
  // A service's module has loaded when the service takes work.
  await import(pathToFileURL(packagePath('dist', `${name}.js`)).href);
  if (name === 'gateway') await announce(urlOf(settings));
  beat();
  setInterval(beat, HEARTBEAT_MS);
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
