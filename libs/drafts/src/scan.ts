import { readdirSync, readFileSync, type Stats } from 'node:fs';
import { HarnessError } from '@harness/contracts';
import { type BytePath, bytesOf, childOf, isGitName, parentOf, shown } from './byte-path.js';
import { isAbsent, isDenied } from './file-errors.js';
import { type IgnoreFile, IgnoreRules } from './ignore-rules.js';
import type { Omission } from './left-out.js';
import { type LinklessTree, signatureOf } from './linkless-tree.js';
import { pace } from './pace.js';

const MAX_PATH_BYTES = process.platform === 'darwin' ? 700 : 3000;
const MAX_DEPTH = 200;
const MAX_IGNORE_FILE_BYTES = 1 << 20;

export interface Limits {
  max_files: number;
  max_bytes: number;
}

export interface ScanOptions {
  limits: Limits;
  /** The absolute path for which the ignore rules are written. A draft is scanned as the folder that it stands for. */
  top: string;
  /** Rules from outside the tree, which its `.gitignore` files outrank. */
  ignores: IgnoreFile[];
  /** Files that count even if they are ignored. */
  tracked: Iterable<BytePath>;
  /** Directories that never count. */
  hidden: BytePath[];
  /** Tells what a repository found below the top tracks and ignores. */
  nested?: (directory: BytePath) => Promise<{ tracked: BytePath[]; ignores: IgnoreFile[] } | undefined>;
}

export interface Found {
  path: BytePath;
  isLink: boolean;
  size: number;
  permissions: number;
  signature: string;
}

export interface Listing {
  files: Found[];
  /** Parents come first. */
  directories: BytePath[];
  omissions: Omission[];
}

/** Lists the files and links that count, and names the rest. Stops at once when a limit is passed. */
export async function scan(tree: LinklessTree, options: ScanOptions): Promise<Listing> {
  const scanner = new Scanner(tree, options);
  await scanner.track(options.tracked);
  await scanner.visit('', new IgnoreRules(options.ignores), 0);
  return scanner.listing;
}

class Scanner {
  readonly listing: Listing = { files: [], directories: [], omissions: [] };
  /** Tracked files, and with a slash at the end the directories that lead to them. */
  private readonly tracked = new Set<BytePath>();
  private bytes = 0;

  constructor(
    private readonly tree: LinklessTree,
    private readonly options: ScanOptions,
  ) {}

  async track(paths: Iterable<BytePath>): Promise<void> {
    for (const path of paths) {
      this.tracked.add(path);
      for (let up = parentOf(path); up && !this.tracked.has(`${up}/`); up = parentOf(up)) this.tracked.add(`${up}/`);
      if (this.tracked.size % 1000 === 0) await pace();
    }
  }

  async visit(directory: BytePath, outer: IgnoreRules, depth: number): Promise<void> {
    const subdirectories: BytePath[] = [];
    let rules = outer;
    try {
      const names = readdirSync(bytesOf(this.tree.enter(directory).address), 'latin1');
      const ignores = await this.ignoresIn(directory, names);
      if (ignores.length > 0) rules = new IgnoreRules(ignores, outer);
      for (const name of names) {
        const path = childOf(directory, name);
        const stats = path === '.git' ? undefined : this.tree.stat(path);
        if (!stats) continue;
        const listed = stats.isDirectory() ? `${path}/` : path;
        const reason = this.reasonToOmit(path, name, stats, rules, depth);
        if (reason) this.listing.omissions.push({ path: listed, reason });
        else if (stats.isDirectory()) subdirectories.push(path);
        else this.add(path, stats);
        await pace();
      }
    } catch (error) {
      if (!directory || !(isAbsent(error) || isDenied(error))) throw error;
      this.listing.omissions.push({ path: `${directory}/`, reason: isDenied(error) ? 'unreadable' : 'unstable' });
      return;
    }
    if (directory) this.listing.directories.push(directory);
    this.enforceLimits();
    for (const path of subdirectories) await this.visit(path, rules, depth + 1);
  }

  private async ignoresIn(directory: BytePath, names: BytePath[]): Promise<IgnoreFile[]> {
    const nested = directory && names.includes('.git') ? await this.options.nested?.(directory) : undefined;
    if (nested) await this.track(nested.tracked.map((path) => childOf(directory, path)));
    const text =
      names.includes('.gitignore') &&
      (await this.tree.read(childOf(directory, '.gitignore'), (fd, { size }) =>
        size > MAX_IGNORE_FILE_BYTES ? '' : readFileSync(fd, 'utf8'),
      ));
    return [...(nested?.ignores ?? []), ...(text ? [{ directory: this.absolute(directory), text }] : [])];
  }

  private reasonToOmit(
    path: BytePath,
    name: BytePath,
    stats: Stats,
    rules: IgnoreRules,
    depth: number,
  ): Omission['reason'] | undefined {
    const isDirectory = stats.isDirectory();
    if (isGitName(name)) return 'nested_git';
    if (this.options.hidden.includes(path)) return 'private';
    if (path.length > MAX_PATH_BYTES || depth > MAX_DEPTH) return 'too_deep';
    if (!isDirectory && !stats.isFile() && !stats.isSymbolicLink()) return 'special';
    if (this.tracked.has(isDirectory ? `${path}/` : path)) return undefined;
    return rules.ignores(this.absolute(path), isDirectory) ? 'ignored' : undefined;
  }

  private absolute(path: BytePath): string {
    return path ? `${this.options.top}/${shown(path)}` : this.options.top;
  }

  private add(path: BytePath, stats: Stats): void {
    const { size, mode } = stats;
    const signature = signatureOf(stats);
    this.listing.files.push({ path, isLink: stats.isSymbolicLink(), size, permissions: mode & 0o777, signature });
    this.bytes += size;
    this.enforceLimits();
  }

  private enforceLimits(): void {
    const { max_files, max_bytes } = this.options.limits;
    const { files, directories } = this.listing;
    const tooMany = Math.max(files.length, directories.length) > max_files;
    if (!tooMany && this.bytes <= max_bytes) return;
    const [amount, setting] = tooMany
      ? [`${max_files} files`, 'max_files']
      : [`${max_bytes / 1e6} MB`, 'max_megabytes'];
    throw new HarnessError(
      'folder_too_large',
      `${this.options.top} holds more than ${amount}. List what is not needed in .gitignore, or raise folder.${setting}.`,
    );
  }
}
