import { existsSync } from 'node:fs';
import { HarnessError, messageOf, type RuntimeStatus } from '@harness/contracts';
import { KeyedMutex } from '@harness/platform';
import { bundleDirectory, verifyBundle, type BundlePlace } from './bundle.js';
import { install } from './install.js';
import { HOST_ARCHITECTURE, wireAlias, type Runtime } from './runtime.js';

export interface Bundle {
  directory: string;
  digest: string;
}

const installs = new KeyedMutex();

/** Installs a runtime unless it is there already (`installed` is then false), and verifies it either way. */
export async function prepareRuntime(
  runtime: Runtime,
  options: BundlePlace & { onProgress?(text: string): void },
): Promise<Bundle & { installed: boolean }> {
  const { root, arch = HOST_ARCHITECTURE } = options;
  const name = `${runtime.id.replace(/@.*/, '')}@${runtime.version}`;
  const directory = await bundleDirectory(runtime, options);
  const installed = await installs.run(directory, async () => {
    if (existsSync(directory)) return false;
    options.onProgress?.(`Installing ${runtime.package} ${runtime.version}. This happens once.`);
    await install(runtime, arch, directory).catch((error: unknown) => {
      throw new HarnessError(
        'runtime_unavailable',
        `Could not install ${name} in ${root}: ${messageOf(error).trim().slice(0, 1000)}\n` +
          `Check the disk and that npm reaches its registry, then run \`harness prepare ${runtime.id}\`.`,
      );
    });
    options.onProgress?.(`Installed ${name}.`);
    return true;
  });
  return { directory, digest: await verifyBundle(runtime, directory, arch), installed };
}

/** The verified bundle. Installs nothing, and throws `runtime_unavailable` with the command that does. */
export async function installedBundle(runtime: Runtime, place: BundlePlace): Promise<Bundle> {
  const directory = await bundleDirectory(runtime, place);
  if (existsSync(directory)) return { directory, digest: await verifyBundle(runtime, directory, place.arch) };
  throw new HarnessError(
    'runtime_unavailable',
    `${runtime.id} ${runtime.version} is not installed. Run \`harness prepare ${runtime.id}\`.`,
  );
}

/** As far as its bundle goes. `model` is the one that a task gets unless it or the entry names another. */
export async function runtimeStatus(runtime: Runtime, root: string, model: string): Promise<RuntimeStatus> {
  const { id, version, driver, wire, bounds, backend_model = model } = runtime;
  const facts = {
    id,
    package: runtime.package,
    version,
    driver,
    wire,
    bounds,
    backend_model,
    digest: runtime.digest ?? null,
    model_frozen: runtime.backend_model !== undefined,
    wire_alias: wireAlias(runtime, backend_model),
  };
  let missing = false;
  try {
    missing = !existsSync(await bundleDirectory(runtime, { root }));
    if (missing && runtime.install_on_first_use) return { ...facts, ready: false, status: 'installs_on_first_use' };
    return { ...facts, digest: (await installedBundle(runtime, { root })).digest, ready: true, status: 'ready' };
  } catch (error) {
    return { ...facts, ready: false, status: missing ? 'not_installed' : 'unverified', problem: messageOf(error) };
  }
}
