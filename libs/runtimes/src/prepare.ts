import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { HarnessError, messageOf } from '@harness/contracts';
import { KeyedMutex, packagePath } from '@harness/platform';
import type { Runtime } from './runtime.js';

const INSTALL_TIMEOUT_MS = 20 * 60_000;
const STAGING_PREFIX = '.staging-';

const run = promisify(execFile);
const installs = new KeyedMutex();

/**
 * Installs a runtime from its lock, unless it is there already (`installed` is then false).
 * The directory appears whole, by one rename, and never changes, so processes can share a root with no lock.
 */
export async function prepareRuntime(
  runtime: Runtime,
  options: { root: string; onProgress?(text: string): void },
): Promise<{ directory: string; installed: boolean }> {
  const name = `${runtime.id}@${runtime.version}`;
  const lockDirectory = resolve(packagePath('deploy/runtimes'), runtime.lock ?? name);
  const lock = await readFile(join(lockDirectory, 'package-lock.json'));
  const digest = createHash('sha256').update(lock).digest('hex').slice(0, 12);
  const directory = join(options.root, `${name}-linux-${process.arch}-${digest}`);

  return installs.run(directory, async () => {
    if (existsSync(directory)) return { directory, installed: false };
    options.onProgress?.(`Installing ${runtime.package} ${runtime.version}. This happens once.`);
    try {
      await install(runtime, lockDirectory, options.root, directory);
    } catch (error) {
      throw new HarnessError(
        'runtime_unavailable',
        `Could not install ${name} in ${options.root}: ${messageOf(error).trim().slice(0, 1000)}\n` +
          `Check the disk and that npm reaches its registry, then run \`harness prepare ${runtime.id}\`.`,
      );
    }
    options.onProgress?.(`Installed ${name}.`);
    return { directory, installed: true };
  });
}

async function install(runtime: Runtime, lockDirectory: string, root: string, directory: string): Promise<void> {
  await mkdir(root, { recursive: true });
  await removeAbandoned(root);
  const staging = await mkdtemp(join(root, STAGING_PREFIX));
  try {
    await cp(lockDirectory, staging, { recursive: true });
    const flags = ['--ignore-scripts', '--include=optional', '--os=linux', '--no-engine-strict', '--no-audit'];
    await run('npm', ['ci', `--prefix=${staging}`, '--prefer-offline', '--loglevel=error', ...flags], {
      cwd: staging,
      timeout: INSTALL_TIMEOUT_MS,
    });
    if (
      runtime.native_packages.length > 0 &&
      !runtime.native_packages.some((native) => existsSync(join(staging, 'node_modules', native)))
    ) {
      throw new Error(`npm did not install ${runtime.native_packages.join(' or ')}.`);
    }
    // Without this, a power cut could leave a ready directory of empty files.
    await run('sync', ['-f', staging], { timeout: INSTALL_TIMEOUT_MS });
    await rename(staging, directory);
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
