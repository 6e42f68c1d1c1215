import * as fs from 'node:fs';
import { promisify } from 'node:util';
import { readVersion, same, type Step, type Version } from './apply-plan.js';
import { ancestorsOf, type BytePath, bytesOf, childOf, parentOf } from './byte-path.js';
import { hasCode, isAbsent, isDenied } from './file-errors.js';
import { type LinklessTree, signatureOf } from './linkless-tree.js';

const fsync = promisify(fs.fsync);
const writeFile = promisify(fs.writeFile);

/** Carries out the steps of a plan, each as one rename or one unlink. */
export class TargetWriter {
  private readonly touched = new Set<BytePath>();

  constructor(
    private readonly target: LinklessTree,
    /** The name under which a file is written, beside its place, before the rename. */
    private readonly temporary: BytePath,
  ) {}

  /** Returns false, and leaves the file alone, if it is no longer what the step was planned for. */
  async write(step: Step): Promise<boolean> {
    const { path, before, after } = step;
    const staged = childOf(parentOf(path), this.temporary);
    try {
      if (after) await this.stage(staged, after);
      if (before && !same(await readVersion(this.target, path), before)) return false;
      // Nothing is awaited from here to the rename, and the way to the file is walked afresh.
      this.target.close();
      if (!before && this.target.stat(path)?.isDirectory()) this.removeEmpty(path);
      const stats = this.target.stat(path);
      if ((stats && signatureOf(stats)) !== step.signature) return false;
      if (after) fs.renameSync(this.target.at(staged), this.target.at(path));
      else fs.unlinkSync(this.target.at(path));
      this.touched.add(parentOf(path));
      return true;
    } catch (error) {
      if (isAbsent(error) || hasCode(error, 'ENOTEMPTY')) return false;
      throw error;
    } finally {
      this.discardStaged(path);
    }
  }

  discardStaged(path: BytePath): void {
    const staged = childOf(parentOf(path), this.temporary);
    if (this.target.stat(staged)) fs.unlinkSync(this.target.at(staged));
  }

  /** Removes those of the directories that are empty, the deepest first. */
  prune(directories: Iterable<BytePath>): void {
    for (const directory of [...new Set(directories)].sort().reverse()) {
      try {
        fs.rmdirSync(this.target.at(directory));
        this.touched.add(parentOf(directory));
      } catch (error) {
        if (!isAbsent(error) && !isDenied(error) && !hasCode(error, 'ENOTEMPTY', 'EBUSY')) throw error;
      }
    }
  }

  /** Makes the renames and unlinks durable. */
  async sync(): Promise<void> {
    for (const directory of this.touched) {
      if (!directory || this.target.stat(directory)?.isDirectory()) await fsync(this.target.enter(directory).fd);
    }
  }

  private async stage(path: BytePath, { isLink, content, permissions, owner }: Version): Promise<void> {
    for (const directory of ancestorsOf(path)) {
      if (this.target.stat(directory)) continue;
      fs.mkdirSync(this.target.at(directory));
      this.giveAway(directory);
      this.touched.add(parentOf(directory));
    }
    if (isLink) {
      fs.symlinkSync(content, this.target.at(path));
      return this.giveAway(path, owner);
    }
    const fd = this.target.open(path, fs.constants.O_WRONLY | fs.constants.O_CREAT | fs.constants.O_EXCL, permissions);
    try {
      this.giveAway(path, owner);
      if (owner) fs.fchmodSync(fd, permissions);
      await writeFile(fd, content);
      await fsync(fd);
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Only root can give a file away. Anyone else can at most keep the group of the file that is replaced. */
  private giveAway(path: BytePath, owner?: Version['owner']): void {
    const isRoot = process.getuid?.() === 0;
    if (!isRoot && !owner) return;
    const { uid, gid } = owner ?? fs.fstatSync(this.target.enter('').fd);
    try {
      fs.lchownSync(this.target.at(path), isRoot ? uid : -1, gid);
    } catch (error) {
      if (!hasCode(error, 'EPERM', 'EINVAL', 'ENOTSUP')) throw error;
    }
  }

  private removeEmpty(directory: BytePath): void {
    for (const name of fs.readdirSync(bytesOf(this.target.enter(directory).address), 'latin1')) {
      this.removeEmpty(childOf(directory, name));
    }
    fs.rmdirSync(this.target.at(directory));
  }
}
