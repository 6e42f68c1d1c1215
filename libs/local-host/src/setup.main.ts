// The last step of scripts/setup.js: the system's packages and, with `--tests`, what only the tests need.
import { spawnSync } from 'node:child_process';
import { confirm } from '@clack/prompts';
import { messageOf } from '@harness/contracts';
import { loadSettings } from '@harness/platform';
import { prepareRuntime, Registry } from '@harness/runtimes';
import {
  ALL_PACKAGES,
  installLine,
  missingOf,
  packagesToRun,
  requirePackages,
  type SystemPackage,
} from './system-packages.js';

async function mayRun(line: string): Promise<boolean> {
  if (process.getuid?.() === 0) return true;
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  return (await confirm({ message: `Run this?\n${line}`, output: process.stderr })) === true;
}

async function installPackages(needed: SystemPackage[]): Promise<void> {
  const missing = missingOf(needed);
  if (missing.length === 0) return;
  const line = installLine(missing);
  console.error(`The host needs these system packages: ${missing.join(', ')}.`);
  if (await mayRun(line)) {
    const { status } = spawnSync(line, { shell: true, stdio: ['inherit', 2, 2] });
    if (status !== 0) throw new Error(`This failed, and the cause is above:\n  ${line}`);
  }
  requirePackages(needed);
}

try {
  const settings = loadSettings();
  const forTests = process.argv.includes('--tests');
  await installPackages(forTests ? ALL_PACKAGES : packagesToRun(settings));
  for (const runtime of forTests ? Registry.load().runtimes : [])
    await prepareRuntime(runtime, { root: settings.runtime_root, onProgress: console.error });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
