import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { HarnessError, messageOf } from '@harness/contracts';
import { packagePath, sha256 } from '@harness/platform';
import { currentDigest, SEAL } from './bundle-digest.js';
import { HOST_ARCHITECTURE, type Architecture, type Runtime } from './runtime.js';

export interface BundlePlace {
  root: string;
  /** Default: this machine's. */
  arch?: Architecture;
}

export function lockFolder({ lock }: Runtime): string | undefined {
  return lock && resolve(packagePath('deploy/runtimes'), lock);
}

/** Named by what is installed and not by the runtime's id, so that entries with one lock share one bundle. */
export async function bundleDirectory(
  runtime: Runtime,
  { root, arch = HOST_ARCHITECTURE }: BundlePlace,
): Promise<string> {
  const name = join(root, `${runtime.package.replace('/', '+')}@${runtime.version}-${arch}`);
  const folder = lockFolder(runtime);
  if (folder === undefined) return name;
  const lock = await readFile(join(folder, 'package-lock.json')).catch((error: unknown) => {
    const cause = `The lock of ${runtime.id} cannot be read: ${messageOf(error)}.`;
    throw new HarnessError('runtime_unavailable', `${cause} Correct the lock in its registry entry.`);
  });
  return `${name}-${sha256(lock).slice(0, 12)}`;
}

/** The digest of an installed bundle, if it is the one that the runtime asks for. Throws `runtime_unavailable`. */
export async function verifyBundle(runtime: Runtime, directory: string, arch = HOST_ARCHITECTURE): Promise<string> {
  const refusal = (cause: string, next: string): HarnessError =>
    new HarnessError('runtime_unavailable', `${runtime.id} takes no work: its bundle ${directory} ${cause}. ${next}.`);
  const again = `Remove that folder, then run \`harness prepare ${runtime.id}\``;

  const [digest, sealed] = await Promise.all([currentDigest(directory), readFile(join(directory, SEAL), 'utf8')]).catch(
    (error: unknown) => {
      throw refusal(`cannot be verified: ${messageOf(error)}`, again);
    },
  );
  if (digest !== (runtime.digest ?? sealed)) {
    if (digest !== sealed) throw refusal('has changed on disk since it was installed', again);
    const cause = `has the digest ${digest}, and the registry freezes ${runtime.digest}`;
    throw refusal(cause, 'If this is the bundle that you want, put its digest in the entry');
  }
  const program = runtime.entry ?? runtime.binary?.[arch];
  if (program === undefined || !existsSync(join(directory, program))) {
    throw refusal(`has no ${program ?? `binary for ${arch}`}`, 'Correct the entry or binary in its registry entry');
  }
  return digest;
}
