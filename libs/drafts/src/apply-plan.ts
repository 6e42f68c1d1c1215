import { readdirSync, readFile } from 'node:fs';
import { promisify } from 'node:util';
import { ancestorsOf, type BytePath, bytesOf, childOf, isGitName } from './byte-path.js';
import { type LinklessTree, signatureOf } from './linkless-tree.js';
import { pace } from './pace.js';
import type { Store } from './store.js';

const MAX_FILE_BYTES = 500e6;

/** A file or a link, whole. */
export interface Version {
  isLink: boolean;
  content: Buffer;
  permissions: number;
  /** Known for what was read from the target. Other files get the folder's owner, and obey the umask. */
  owner?: { uid: number; gid: number };
}

/** An absent side means that no file is there. */
export interface Change {
  path: BytePath;
  before?: Version;
  after?: Version;
}

/** A change of exactly what the target held when it was planned. */
export interface Step extends Change {
  signature?: string;
}

export interface Plan {
  /** Deletions come first, to make room. */
  steps: Step[];
  conflicts: BytePath[];
}

/** Works out how to carry changes into a target that may have moved on. It writes nothing there. */
export async function plan(target: LinklessTree, changes: Change[], store: Store): Promise<Plan> {
  const deletions = changes.filter(({ after }) => !after);
  const planner = new Planner(target, store, new Set(changes.map(({ path }) => path)));
  for (const change of [...deletions, ...changes.filter(({ after }) => after)]) {
    await planner.add(change);
    await pace();
  }
  return planner.result;
}

class Planner {
  readonly result: Plan = { steps: [], conflicts: [] };
  private readonly deleted = new Set<BytePath>();
  /** By signature, in lower case: on a disk that ignores case, a file renamed to `README` seems to be there already. */
  private readonly deletedAliases = new Set<string>();

  constructor(
    private readonly target: LinklessTree,
    private readonly store: Store,
    private readonly changed: Set<BytePath>,
  ) {}

  async add(change: Change): Promise<void> {
    const step = await this.stepFor(change);
    if (!step) return void this.result.conflicts.push(change.path);
    if (same(step.before, step.after)) return;
    this.result.steps.push(step);
    if (step.after) return;
    this.deleted.add(step.path);
    this.deletedAliases.add(`${step.signature} ${step.path}`.toLowerCase());
  }

  /** Undefined for a conflict. */
  private async stepFor({ path, before, after }: Change): Promise<Step | undefined> {
    if (path.split('/').some(isGitName)) return undefined;
    const stats = this.target.stat(path);
    const intoNothing = !after ? { path } : before ? undefined : { path, after };
    if (!stats) {
      const obstacle = ancestorsOf(path).find((ancestor) => this.target.stat(ancestor)?.isDirectory() === false);
      return obstacle === undefined || (after ? this.deleted : this.changed).has(obstacle) ? intoNothing : undefined;
    }
    if (stats.isDirectory()) return !after || this.willBeEmpty(path) ? intoNothing : undefined;
    const signature = signatureOf(stats);
    if (this.deletedAliases.has(`${signature} ${path}`.toLowerCase())) return intoNothing;

    const current = await readVersion(this.target, path);
    if (!current) return undefined;
    if (same(current, after)) return { path };
    if (!after) return same(current, before) ? { path, signature, before: current } : undefined;
    const merged = before && (await this.merge(before, current, after));
    return merged && { path, signature, before: current, after: merged };
  }

  private async merge(base: Version, current: Version, next: Version): Promise<Version | undefined> {
    if (base.isLink || current.isLink || next.isLink) return same(current, base) ? next : undefined;
    let content: Buffer | undefined;
    if (current.content.equals(base.content)) content = next.content;
    else if (next.content.equals(base.content) || next.content.equals(current.content)) content = current.content;
    else content = await this.store.merge(base.content, current.content, next.content);
    const permissions =
      isExecutable(base) === isExecutable(next)
        ? current.permissions
        : withExecutable(current.permissions, isExecutable(next));
    return content && { ...current, content, permissions };
  }

  private willBeEmpty(directory: BytePath): boolean {
    return readdirSync(bytesOf(this.target.enter(directory).address), 'latin1')
      .map((name) => childOf(directory, name))
      .every((path) => this.deleted.has(path) || (this.target.stat(path)?.isDirectory() && this.willBeEmpty(path)));
  }
}

/** Undefined if no file or link is there, or one too large to journal. */
export async function readVersion(target: LinklessTree, path: BytePath): Promise<Version | undefined> {
  const stats = target.stat(path);
  if (!stats || stats.size > MAX_FILE_BYTES) return undefined;
  const isLink = stats.isSymbolicLink();
  const content = isLink ? target.readLink(path) : await target.read(path, (fd) => promisify(readFile)(fd));
  return content && { isLink, content, permissions: stats.mode & 0o777, owner: { uid: stats.uid, gid: stats.gid } };
}

/** Whether git would record both alike. */
export function same(one: Version | undefined, other: Version | undefined): boolean {
  if (!one || !other) return one === other;
  return one.isLink === other.isLink && isExecutable(one) === isExecutable(other) && one.content.equals(other.content);
}

function isExecutable({ isLink, permissions }: Version): boolean {
  return !isLink && (permissions & 0o100) !== 0;
}

/** Whoever may read an executable file may run it. */
export function withExecutable(permissions: number, executable: boolean): number {
  if (executable === ((permissions & 0o100) !== 0)) return permissions;
  return executable ? permissions | 0o100 | ((permissions & 0o044) >> 2) : permissions & ~0o111;
}
