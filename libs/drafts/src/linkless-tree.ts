import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync, type Stats } from 'node:fs';
import { type BytePath, bytePath, bytesOf, parentOf } from './byte-path.js';
import { isAbsent } from './file-errors.js';

const DARWIN = process.platform === 'darwin';
const DARWIN_O_NOFOLLOW_ANY = 0x20000000;
/** Without O_NONBLOCK, opening a FIFO waits for a writer. */
const GUARDS = (DARWIN ? DARWIN_O_NOFOLLOW_ANY : constants.O_NOFOLLOW) | constants.O_NONBLOCK;

/**
 * Reaches the paths under a directory without following a link, even if a directory is swapped for one meanwhile.
 * Node has no `openat`, so on Linux each directory on the way is held open and addressed through /proc; macOS has
 * a flag for it. One task uses it at a time, and closes it. The root must be a real path.
 */
export class LinklessTree {
  private readonly held: { name: BytePath; fd: number; address: BytePath }[] = [];
  private entered?: BytePath;

  constructor(readonly root: string) {}

  /** The descriptor and address of a directory, good until the next call. Throws ENOTDIR or ELOOP at a link. */
  enter(directory: BytePath): { fd: number; address: BytePath } {
    if (directory !== this.entered) {
      const names = [bytePath(this.root), ...(directory ? directory.split('/') : [])];
      const differs = this.held.findIndex(({ name }, depth) => name !== names[depth]);
      this.release(differs < 0 ? this.held.length : differs);
      for (const name of names.slice(this.held.length)) {
        const path = this.held.length > 0 ? `${this.held.at(-1)!.address}/${name}` : name;
        const fd = openSync(bytesOf(path), constants.O_RDONLY | constants.O_DIRECTORY | GUARDS);
        this.held.push({ name, fd, address: DARWIN ? path : `/proc/self/fd/${fd}` });
      }
      this.entered = directory;
    }
    return this.held.at(-1)!;
  }

  /** What to give a file call that does not follow a last link, such as `lstat` or `rename`. */
  at(path: BytePath): Buffer {
    return bytesOf(`${this.enter(parentOf(path)).address}/${path.slice(path.lastIndexOf('/') + 1)}`);
  }

  open(path: BytePath, flags: number, permissions?: number): number {
    return openSync(this.at(path), flags | GUARDS, permissions);
  }

  stat(path: BytePath): Stats | undefined {
    try {
      return lstatSync(this.at(path), { throwIfNoEntry: false });
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw error;
    }
  }

  /** Lends out a regular file. Undefined if something else, or nothing, is there. */
  async read<Result>(path: BytePath, use: (fd: number, stats: Stats) => Result): Promise<Awaited<Result> | undefined> {
    let fd: number;
    try {
      fd = this.open(path, constants.O_RDONLY);
    } catch (error) {
      if (this.stat(path)?.isFile() && !isAbsent(error)) throw error;
      return undefined;
    }
    try {
      const stats = fstatSync(fd);
      return stats.isFile() ? await use(fd, stats) : undefined;
    } finally {
      closeSync(fd);
    }
  }

  /** Undefined if no link is there. */
  readLink(path: BytePath): Buffer | undefined {
    try {
      return readlinkSync(this.at(path), 'buffer');
    } catch (error) {
      if (isAbsent(error) || (error as NodeJS.ErrnoException).code === 'EINVAL') return undefined;
      throw error;
    }
  }

  private release(depth: number): void {
    this.entered = undefined;
    for (const { fd } of this.held.splice(depth)) closeSync(fd);
  }

  close(): void {
    this.release(0);
  }
}

export async function withTree<Result>(root: string, job: (tree: LinklessTree) => Promise<Result>): Promise<Result> {
  const tree = new LinklessTree(root);
  try {
    return await job(tree);
  } finally {
    tree.close();
  }
}

/** Changes whenever a file does, unless both changes fall in one tick of the file system's clock. */
export function signatureOf(stats: Stats): string {
  return `${stats.ino}:${stats.mode}:${stats.size}:${Math.round(stats.mtimeMs * 1000)}:${Math.round(stats.ctimeMs * 1000)}`;
}
