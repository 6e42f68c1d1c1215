import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '@harness/platform';

export const LIGHT_AGENT = packagePath('test/bench/light-agent/agent.js');

/** Packs the light agent, and writes a registry that offers it as any user's own agent is offered. Gives its path. */
export function lightAgentRegistry(folder: string): string {
  const pack = ['pack', '--json', '--pack-destination', folder, packagePath('test/bench/light-agent')];
  const [{ filename, integrity, name, version }] = JSON.parse(execFileSync('npm', pack, { encoding: 'utf8' }));
  const resolved = `file:${join(folder, filename)}`;
  const manifest = { name: 'runtime', dependencies: { [name]: resolved } };
  const files = {
    'package.json': manifest,
    'package-lock.json': {
      lockfileVersion: 3,
      packages: { '': manifest, [`node_modules/${name}`]: { version, resolved, integrity } },
    },
    'registry.json': {
      id: 'light',
      package: name,
      version,
      lock: folder,
      install_on_first_use: true,
      wire: 'anthropic',
      entry: `node_modules/${name}/agent.js`,
      tools: {},
    },
  };
  for (const [file, value] of Object.entries(files))
    writeFileSync(join(folder, file), JSON.stringify(value), { mode: 0o600 });
  return join(folder, 'registry.json');
}
