import { existsSync } from 'node:fs';
import { HarnessError } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { usesDocker } from '@harness/sandbox';
import { findPostgresDirectories, findProgram } from './programs.js';

/** Each need, under the name that most distributions give its package, and how to tell that it is met. */
const isInstalled = {
  postgresql: () => findPostgresDirectories().length > 0,
  'nats-server': () => Boolean(findProgram('nats-server')),
  bubblewrap: () => Boolean(findProgram('bwrap')),
  git: () => Boolean(findProgram('git')),
  'util-linux': () => ['flock', 'setpriv'].every(findProgram),
  chromium: () => ['chromium', 'chromium-browser'].some(findProgram),
};

export type SystemPackage = keyof typeof isInstalled;

export const ALL_PACKAGES = Object.keys(isInstalled) as SystemPackage[];

export function packagesToRun(settings: Settings): SystemPackage[] {
  const needed: SystemPackage[] = ['git', 'util-linux'];
  if (!usesDocker(settings)) needed.unshift('bubblewrap');
  if (!settings.nats_url) needed.unshift('nats-server');
  if (!settings.database_url) needed.unshift('postgresql');
  return needed;
}

export function missingOf(needed: SystemPackage[]): SystemPackage[] {
  if (process.platform !== 'linux') {
    throw new HarnessError('missing_program', 'This needs Linux. Elsewhere, start the host with `docker compose up`.');
  }
  return needed.filter((name) => !isInstalled[name]());
}

/** Debian's packages start a system-wide server as they install. The host runs its own, so these are switched off. */
function stepsToSwitchOff(missing: SystemPackage[]): string[] {
  const servers = missing.filter((name) => name === 'postgresql' || name === 'nats-server');
  if (servers.length > 0 && existsSync('/run/systemd/system')) return [`systemctl disable --now ${servers.join(' ')}`];
  return servers.includes('postgresql') ? ['service postgresql stop', 'update-rc.d postgresql disable'] : [];
}

function installSteps(missing: SystemPackage[]): string[] {
  const names = missing.join(' ');
  if (findProgram('apt-get')) {
    const install = `env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${names}`;
    return ['apt-get update', install, ...stepsToSwitchOff(missing)];
  }
  if (findProgram('dnf')) return [`dnf install -y ${names.replace('postgresql', 'postgresql-server')}`];
  if (findProgram('pacman')) return [`pacman -S --needed --noconfirm ${names}`];
  throw new HarnessError('missing_program', `Install these with your package manager: ${missing.join(', ')}.`);
}

/** One shell line that installs the packages. It uses sudo unless this process is root. */
export function installLine(missing: SystemPackage[]): string {
  const prefix = process.getuid?.() === 0 ? '' : 'sudo ';
  return installSteps(missing)
    .map((step) => prefix + step)
    .join(' && ');
}

/** Throws `missing_program`, with the line to run, unless every package is installed. */
export function requirePackages(needed: SystemPackage[]): void {
  const missing = missingOf(needed);
  if (missing.length === 0) return;
  throw new HarnessError('missing_program', `Not installed: ${missing.join(', ')}. Run:\n  ${installLine(missing)}`);
}
