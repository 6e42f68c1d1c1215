// The last step of scripts/setup.js: the system's packages and, with `--tests`, what only the tests need.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { confirm } from '@clack/prompts';
import { messageOf } from '@harness/contracts';
import { loadSettings, packagePath } from '@harness/platform';
import { prepareRuntime, Registry, runtimeSchema, type Runtime } from '@harness/runtimes';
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

/** The built-in pins, and the agent that the example adds. */
function testedRuntimes(): Runtime[] {
  const lock = packagePath('examples/qwen-code');
  const entry = JSON.parse(readFileSync(`${lock}/registry.json`, 'utf8'));
  return [...Registry.load().runtimes, runtimeSchema.parse({ ...entry, lock })];
}

try {
  const settings = loadSettings();
  const forTests = process.argv.includes('--tests');
  await installPackages(forTests ? ALL_PACKAGES : packagesToRun(settings));
  for (const runtime of forTests ? testedRuntimes() : [])
    await prepareRuntime(runtime, { root: settings.runtime_root, onProgress: console.error });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
