import { resolve } from 'node:path';
import type { Architecture, Registry } from '@harness/runtimes';
import { Option, type Command } from 'commander';
import { print } from '../output.js';

interface Options {
  runtimeRoot?: string;
  harnessConfig?: string;
}

/** An option comes first, then what the home's running host was started with, then the settings. */
async function load(options: Options): Promise<{ registry: Registry; root: string; agent: string; model: string }> {
  const { findHost, loadSettings } = await import('@harness/local-host');
  const { Registry } = await import('@harness/runtimes');
  const { home, registry, runtime_root, agent, model } = loadSettings();
  const file = options.harnessConfig ?? (await findHost(home))?.registry ?? registry;
  return { registry: Registry.load(file), root: resolve(options.runtimeRoot ?? runtime_root), agent, model };
}

async function prepare(targets: string[], options: Options & { arch?: Architecture }, command: Command): Promise<void> {
  const { NATIVE, prepareRuntime } = await import('@harness/runtimes');
  const { registry, root, agent } = await load(options);
  if (targets.length === 0 && agent === NATIVE.id)
    return print(
      command,
      { runtimes: [] },
      () => 'The native agent is part of the host, so there is nothing to install.',
    );
  const chosen = (targets.length > 0 ? targets : [agent]).map((target) => registry.findTarget(target));

  const runtimes: { id: string; version: string; directory: string; digest: string; installed: boolean }[] = [];
  for (const runtime of chosen) {
    const prepared = await prepareRuntime(runtime, { root, arch: options.arch, onProgress: console.error });
    runtimes.push({ id: runtime.id, version: runtime.version, ...prepared });
  }
  print(command, { runtimes }, () =>
    runtimes.map(({ id, version, directory, digest }) => `${id} ${version} is in ${directory}\n  ${digest}`).join('\n'),
  );
}

async function config(options: Options & { target: string; model?: string }, command: Command): Promise<void> {
  const { chooseModel, frozenEntry, installedBundle } = await import('@harness/runtimes');
  const { registry, root, model } = await load(options);
  const runtime = registry.findTarget(options.target);
  const { digest } = await installedBundle(runtime, { root });
  const backend_model = chooseModel(runtime, options.model, model);
  const entry = frozenEntry(runtime, digest, backend_model);
  print(command, entry, () => JSON.stringify(entry, undefined, 2));
}

function runtimeCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .option('--runtime-root <dir>', 'where agents are installed (default: HARNESS_RUNTIME_ROOT)')
    .option('--harness-config <file>', "a registry of runtimes (default: the running host's)");
}

export function registerPrepare(program: Command): void {
  runtimeCommand(program, 'prepare', 'install agents from their locks, and verify them')
    .argument('[target...]', 'the agents to install (default: the default agent)')
    .addOption(new Option('--arch <arch>', "(default: this machine's)").choices(['linux-x64', 'linux-arm64']))
    .action(prepare);
  runtimeCommand(program, 'config', 'print a registry entry that freezes an installed agent')
    .requiredOption('--target <target>', 'the agent')
    .option('--model <model>', 'the backend model to freeze (default: HARNESS_MODEL)')
    .action(config);
}
