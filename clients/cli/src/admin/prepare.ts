import { resolve } from 'node:path';
import type { Command } from 'commander';
import { print } from '../output.js';

async function prepare(targets: string[], options: { runtimeRoot?: string }, command: Command): Promise<void> {
  const { loadSettings } = await import('@harness/local-host');
  const { findRuntime, prepareRuntime } = await import('@harness/runtimes');
  const settings = loadSettings();
  const root = resolve(options.runtimeRoot ?? settings.runtime_root);
  const chosen = (targets.length > 0 ? targets : [settings.agent]).map(findRuntime);

  const runtimes: { id: string; version: string; directory: string; installed: boolean }[] = [];
  for (const runtime of chosen) {
    const prepared = await prepareRuntime(runtime, { root, onProgress: console.error });
    runtimes.push({ id: runtime.id, version: runtime.version, ...prepared });
  }
  print(command, { runtimes }, () =>
    runtimes.map(({ id, version, directory }) => `${id} ${version} is ready in ${directory}`).join('\n'),
  );
}

export function registerPrepare(program: Command): void {
  program
    .command('prepare')
    .description('install agents now, so that their first task does not wait')
    .argument('[target...]', 'the agents to install (default: the default agent)')
    .option('--runtime-root <dir>', 'where to install them (default: HARNESS_RUNTIME_ROOT)')
    .action(prepare);
}
