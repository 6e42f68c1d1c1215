import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { chmod, link, mkdir, open, readlink, rename, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { FileRequest } from '../sandbox.js';

const MAX_LINKS = 40;

/** Where a path leads for a process in `cwd`. `..` is taken after the link before it, and no part need exist. */
async function resolve(cwd: string, path: string): Promise<string> {
  const parts = (path.startsWith('/') ? path : `${cwd}/${path}`).split('/');
  let [real, links] = ['/', 0];
  for (let part; (part = parts.shift()) !== undefined;) {
    const next = join(real, part);
    const target = next === `/proc/${process.pid}/cwd` ? cwd : await readlink(next).catch(() => undefined);
    if (target === undefined) real = next;
    else if (++links > MAX_LINKS) throw new Error(`${path} leads through too many links.`);
    else {
      if (target.startsWith('/')) real = '/';
      parts.unshift(...target.split('/'));
    }
  }
  return real;
}

async function read(path: string, max_bytes: number): Promise<Buffer> {
  // Opening a pipe would otherwise wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  try {
    if (!file || !(await file.stat()).isFile()) throw new Error(`There is no file ${path}.`);
    return await buffer(file.createReadStream({ end: max_bytes - 1, autoClose: false }));
  } finally {
    await file?.close();
  }
}

async function write(path: string, content: string, replace: boolean): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const fresh = join(dirname(path), `.harness-${randomUUID()}`);
  try {
    await writeFile(fresh, content, { flag: 'wx' });
    if (replace) await chmod(fresh, (await stat(path)).mode);
    await (replace ? rename : link)(fresh, path);
  } finally {
    await rm(fresh, { force: true });
  }
}

/** Runs inside the sandbox, with no more rights than any process there. */
export async function accessFile(request: FileRequest): Promise<Buffer | string | void> {
  switch (request.type) {
    case 'resolve':
      return (await Promise.all(request.paths.map(async (path) => `${await resolve(request.cwd, path)}\0`))).join('');
    case 'exists':
      return stat(request.path).then(
        () => 'yes',
        () => '',
      );
    case 'read':
      return read(request.path, request.max_bytes);
    case 'write':
      return write(request.path, request.content, request.replace);
    case 'remove':
      return unlink(request.path);
  }
}
