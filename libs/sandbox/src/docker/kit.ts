import { constants, existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, realpath, rename, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath, sha256 } from '@harness/platform';
import { accountFiles, SANDBOX_LINK, SANDBOX_NODE_PREFIX } from '../layout.js';
import { nodeFiles } from '../node-files.js';
import type { Mount } from '../sandbox.js';
import { runProgram } from './run-program.js';
import type { User } from './user.js';

/** Fills the directory unless it exists. It appears whole, by one rename, so processes share it with no lock. */
async function once(directory: string, fill: (staging: string) => Promise<unknown>): Promise<string> {
  if (existsSync(directory)) return directory;
  const staging = await mkdtemp(`${directory}.`);
  try {
    await fill(staging);
    await runProgram('chmod', '-R', 'a+rX', staging);
    await runProgram('sync', '-f', staging);
    await rename(staging, directory);
  } catch (error) {
    if (!existsSync(directory)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return directory;
}

async function copyNode(prefix: string): Promise<void> {
  const { files, links } = nodeFiles();
  for (const { source, path } of files) {
    await cp(await realpath(source), join(prefix, path), {
      recursive: true,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    });
  }
  for (const { target, path } of links) await symlink(target, join(prefix, path));
}

/**
 * What the host adds to any image: its own Node, the link, and the user's account. They are copied beside the
 * runtimes, because the engine cannot mount a file from the runner's own image.
 */
export async function prepareKit(runtime_root: string, user: User): Promise<Mount[]> {
  const root = join(runtime_root, '.sandbox-kit');
  await mkdir(root, { recursive: true });
  const files = { [SANDBOX_LINK]: await readFile(packagePath('dist/link.mjs'), 'utf8'), ...accountFiles(user) };
  const entries = Object.entries(files);
  const { size } = await stat(process.execPath);
  const [node, small] = await Promise.all([
    once(join(root, `node-${process.version}-${process.arch}-${size}`), copyNode),
    once(join(root, `files-${sha256(JSON.stringify(files)).slice(0, 12)}`), (staging) =>
      Promise.all(entries.map(([, content], index) => writeFile(join(staging, String(index)), content))),
    ),
  ]);
  return [
    { source: node, target: SANDBOX_NODE_PREFIX },
    ...entries.map(([target], index) => ({ source: join(small, String(index)), target })),
  ];
}
