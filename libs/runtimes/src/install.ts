import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { measure, remember, SEAL } from './bundle-digest.js';
import { lockFolder } from './bundle.js';
import type { Architecture, Runtime } from './runtime.js';

const INSTALL_TIMEOUT_MS = 20 * 60_000;
const STAGING_PREFIX = '.staging-';
const NPM_FLAGS = ['--ignore-scripts', '--include=optional', '--no-engine-strict', '--no-audit', '--loglevel=error'];

type LockedPackages = Record<string, { version?: string; integrity?: string; inBundle?: boolean }>;

const run = promisify(execFile);

function npm(staging: string, args: string[]): Promise<unknown> {
  return run('npm', [...args, `--prefix=${staging}`, ...NPM_FLAGS], { cwd: staging, timeout: INSTALL_TIMEOUT_MS });
}

async function stageLock(runtime: Runtime, staging: string): Promise<void> {
  const folder = lockFolder(runtime);
  if (folder === undefined) {
    const manifest = { name: 'runtime', private: true, dependencies: { [runtime.package]: runtime.version } };
    await writeFile(join(staging, 'package.json'), JSON.stringify(manifest));
    await npm(staging, ['install', '--package-lock-only', '--omit-lockfile-registry-resolved']);
  } else {
    for (const name of ['package.json', 'package-lock.json']) await copyFile(join(folder, name), join(staging, name));
  }

  const lock = await readFile(join(staging, 'package-lock.json'), 'utf8');
  const { packages = {} } = JSON.parse(lock) as { packages?: LockedPackages };
  if (packages[`node_modules/${runtime.package}`]?.version !== runtime.version) {
    throw new Error(`Its lock does not pin ${runtime.package} ${runtime.version}.`);
  }
  // npm takes such a package unchecked, and builds one from git with its scripts on.
  const unchecked = Object.entries(packages).find(([path, { integrity, inBundle }]) => path && !integrity && !inBundle);
  if (unchecked) throw new Error(`Its lock has no integrity hash for ${unchecked[0]}.`);
}

async function stagePackages({ native_packages }: Runtime, arch: Architecture, staging: string): Promise<void> {
  const [os, cpu] = arch.split('-');
  // Away from Linux, npm finds no C library and would skip every package that names one.
  const libc = process.platform === 'linux' ? [] : ['--libc=glibc'];
  await npm(staging, ['ci', '--prefer-offline', '--bin-links', `--os=${os}`, `--cpu=${cpu}`, ...libc]);
  const modules = join(staging, 'node_modules');
  if (native_packages.length > 0 && !native_packages.some((native) => existsSync(join(modules, native)))) {
    throw new Error(`npm did not install ${native_packages.join(' or ')}.`);
  }
  // It differs with npm's version and registry, and a digest must not.
  await rm(join(modules, '.package-lock.json'), { force: true });
}

/** The directory appears whole, by one rename that cannot replace another, so processes can share a root with no lock. */
export async function install(runtime: Runtime, arch: Architecture, directory: string): Promise<void> {
  const root = dirname(directory);
  await mkdir(root, { recursive: true });
  await removeAbandoned(root);
  const staging = await mkdtemp(join(root, STAGING_PREFIX));
  try {
    await stageLock(runtime, staging);
    await stagePackages(runtime, arch, staging);
    const found = await measure(staging);
    await writeFile(join(staging, SEAL), found.digest);
    await chmod(staging, 0o755);
    // Without this, a power cut could leave a ready directory of empty files.
    await run('sync', ['-f', staging], { timeout: INSTALL_TIMEOUT_MS });
    await rename(staging, directory);
    await remember(directory, found);
  } catch (error) {
    // Another process may have finished first.
    if (!existsSync(directory)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Removes what killed installs left, once it is too old to belong to a live one. */
async function removeAbandoned(root: string): Promise<void> {
  for (const name of await readdir(root)) {
    if (!name.startsWith(STAGING_PREFIX)) continue;
    const path = join(root, name);
    const status = await stat(path).catch(() => undefined);
    if (status && Date.now() - status.mtimeMs > 3 * INSTALL_TIMEOUT_MS)
      await rm(path, { recursive: true, force: true });
  }
}
