import { existsSync, readdirSync, watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { bundleDirectory } from './bundle.js';
import { installedBundle, prepareRuntime } from './prepare.js';
import type { Runtime } from './runtime.js';

const MAX_WATCHED_FOLDERS = 4000;

/**
 * A runner's bundles. Reading the status of ten thousand files takes tens of milliseconds, so that is done before each
 * sandbox starts. Other checks repeat it only if the kernel has reported a change, or cannot report them.
 */
export class VerifiedBundles {
  private readonly watched = new Map<string, { watchers: FSWatcher[]; verified: Promise<unknown> }>();

  constructor(private readonly root: string) {}

  /** The directory to mount, verified just now. Installs a runtime that asks for that. */
  async open(runtime: Runtime, onProgress: (text: string) => void): Promise<string> {
    const open = runtime.install_on_first_use ? prepareRuntime : installedBundle;
    try {
      return (await open(runtime, { root: this.root, onProgress })).directory;
    } catch (error) {
      this.forget(runtime.id);
      throw error;
    }
  }

  /** Throws what `open` would. */
  async check(runtime: Runtime): Promise<void> {
    const place = { root: this.root };
    const directory = await bundleDirectory(runtime, place);
    if (!existsSync(directory)) {
      this.forget(runtime.id);
      if (runtime.install_on_first_use) return;
    }
    let verified = this.watched.get(runtime.id)?.verified;
    if (!verified) {
      // The watching begins first, so that no change falls between the two.
      const watchers = watchFolders(directory, () => this.forget(runtime.id));
      verified = installedBundle(runtime, place);
      if (watchers) this.watched.set(runtime.id, { watchers, verified });
    }
    await verified.catch((error: unknown) => {
      this.forget(runtime.id);
      throw error;
    });
  }

  private forget(id: string): void {
    for (const watcher of this.watched.get(id)?.watchers ?? []) watcher.close();
    this.watched.delete(id);
  }
}

/** Undefined unless every folder is watched. Node's own recursive watch would take one of the user's watches a file. */
function watchFolders(directory: string, onChange: () => void): FSWatcher[] | undefined {
  const watchers: FSWatcher[] = [];
  const folders = [directory];
  try {
    for (const folder of folders) {
      if (folders.length > MAX_WATCHED_FOLDERS) throw new Error('too many folders');
      watchers.push(watch(folder, { persistent: false }, onChange).on('error', onChange));
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.isDirectory()) folders.push(join(folder, entry.name));
      }
    }
    return watchers;
  } catch {
    for (const watcher of watchers) watcher.close();
    return undefined;
  }
}
