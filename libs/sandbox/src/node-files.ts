import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const NODE_TOOLS = { npm: 'npm/bin/npm-cli.js', npx: 'npm/bin/npx-cli.js', corepack: 'corepack/dist/corepack.js' };

/** Each `path` is relative to the prefix that a sandbox finds Node under. */
export interface NodeFiles {
  files: { source: string; path: string }[];
  links: { target: string; path: string }[];
}

function loadedLibraries(): string[] {
  // Otherwise the report looks up the name of every open socket's peer.
  Object.assign(process.report, { excludeNetwork: true });
  return (process.report.getReport() as { sharedObjects: string[] }).sharedObjects;
}

/** This process's Node, its own libraries and its npm, and nothing else from where it lives. */
export function nodeFiles(): NodeFiles {
  const prefix = dirname(dirname(process.execPath));
  const libraries = prefix === '/usr' ? [] : loadedLibraries().filter((path) => path.startsWith(`${prefix}/`));
  const tools = Object.entries(NODE_TOOLS).filter(([, script]) => existsSync(join(prefix, 'lib/node_modules', script)));
  const packages = new Set(tools.map(([, script]) => `lib/node_modules/${script.split('/')[0]}`));
  return {
    files: [
      { source: process.execPath, path: 'bin/node' },
      ...libraries.map((source) => ({ source, path: `lib/${basename(source)}` })),
      ...[...packages].map((path) => ({ source: join(prefix, path), path })),
    ],
    links: tools.map(([name, script]) => ({ target: `../lib/node_modules/${script}`, path: `bin/${name}` })),
  };
}
