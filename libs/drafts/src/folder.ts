import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { HarnessError } from '@harness/contracts';
import { type BytePath, bytePath, isWithin, shown } from './byte-path.js';
import { hasCode, isDenied, unlessAbsent } from './file-errors.js';
import { DEFAULT_IGNORES, type IgnoreFile, IgnoreRules } from './ignore-rules.js';
import { withTree } from './linkless-tree.js';
import { type Limits, type Listing, scan } from './scan.js';
import { readText, UserRepository } from './user-repository.js';

export interface FolderSettings extends Limits {
  /** Where drafts, their stores and the journal of applies live. */
  root: string;
  workspace_roots: string[];
  /** The host's own data directory. */
  home: string;
}

/** What a draft of a folder covers. */
export interface Scope {
  /** The top of the folder's repository, or the folder itself when it is drafted alone. */
  top: string;
  repository?: UserRepository;
  tracked: BytePath[];
  ignores: IgnoreFile[];
  hidden: BytePath[];
}

/** Says which folders may be drafted. It holds real paths, resolved when it was loaded. */
export class FolderRules {
  private constructor(
    private readonly roots: string[],
    private readonly userHome: string,
    private readonly own: string[],
  ) {}

  static async load({ root, home, workspace_roots }: FolderSettings): Promise<FolderRules> {
    const [roots, userHome, own] = await Promise.all([
      Promise.all(workspace_roots.map(realOrPlanned)),
      realOrPlanned(homedir()),
      Promise.all([home, root].map(realOrPlanned)),
    ]);
    return new FolderRules(roots, userHome, own);
  }

  /** Returns the real path of an allowed folder. */
  async admit(folder: string): Promise<string> {
    const refuse = (why: string): HarnessError => new HarnessError('folder_not_allowed', `${folder} ${why}`);
    if (!isAbsolute(folder) || folder.includes('\0')) throw refuse('is not an absolute path. Give the whole path.');
    const real = await explained(folder, realOrPlanned(folder));
    const refusal = this.refusal(real);
    if (refusal) throw refuse(refusal);
    if (!(await unlessAbsent(stat(real)))?.isDirectory()) throw missing(folder);
    return real;
  }

  /** The host's own directories that lie inside `top`, relative to it. */
  hiddenIn(top: string): BytePath[] {
    return this.own.filter((path) => isWithin(path, top)).map((path) => bytePath(relative(top, path)));
  }

  /** A folder is drafted alone when its repository's top is not allowed, or when the repository ignores it. */
  scopeOf(folder: string): Promise<Scope> {
    return explained(folder, this.findScope(folder));
  }

  private async findScope(folder: string): Promise<Scope> {
    const alone = (ignores: IgnoreFile[]): Scope => ({
      top: folder,
      tracked: [],
      ignores: [{ directory: folder, text: DEFAULT_IGNORES }, ...ignores],
      hidden: this.hiddenIn(folder),
    });
    const above: string[] = [];
    let repository = await UserRepository.at(folder);
    for (let up = dirname(folder); !repository && up !== '/'; up = dirname(up)) {
      above.unshift(up);
      repository = await UserRepository.at(up);
    }
    if (!repository) return alone([]);

    const { top } = repository;
    const allowed = !this.refusal(top);
    const [tracked, excludes, between] = await Promise.all([
      allowed ? repository.tracked() : [],
      repository.ignores(),
      Promise.all(above.map(async (directory) => ({ directory, text: await readText(join(directory, '.gitignore')) }))),
    ]);
    const ignores = [{ directory: top, text: DEFAULT_IGNORES }, ...excludes];
    if (folder !== top && new IgnoreRules([...ignores, ...between]).ignores(folder, true)) return alone([]);
    return allowed
      ? { top, repository, tracked, ignores, hidden: this.hiddenIn(top) }
      : alone([...excludes, ...between]);
  }

  private refusal(real: string): string | undefined {
    if (!this.roots.some((root) => isWithin(real, root))) {
      return `is outside the workspace roots (${this.roots.join(', ')}). Add its real path to workspace_roots.`;
    }
    if (isWithin(this.userHome, real)) return 'holds your whole home directory. Name one project in it.';
    if (isWithin(real, this.userHome) && relative(this.userHome, real).startsWith('.')) {
      return 'is in a dot-folder of your home directory, where settings and keys are kept. Work on a copy elsewhere.';
    }
    if (this.own.some((path) => isWithin(real, path))) return "holds Harness Host's own data. Name a project folder.";
    return undefined;
  }
}

export function listScope(scope: Scope, limits: Limits): Promise<Listing> {
  const nested = async (directory: BytePath): Promise<{ tracked: BytePath[]; ignores: IgnoreFile[] } | undefined> => {
    const repository = await UserRepository.at(join(scope.top, shown(directory)));
    if (!repository) return undefined;
    const [tracked, ignores] = await Promise.all([repository.tracked(), repository.ignores()]);
    return { tracked, ignores };
  };
  return explained(
    scope.top,
    withTree(scope.top, (tree) => scan(tree, { ...scope, limits, nested })),
  );
}

/** Resolves the links in as much of the path as exists. */
async function realOrPlanned(path: string): Promise<string> {
  const real = await unlessAbsent(realpath(path));
  return real ?? resolve(await realOrPlanned(dirname(path)), relative(dirname(path), path));
}

function missing(folder: string): HarnessError {
  return new HarnessError('folder_missing', `There is no folder at ${folder}. Check the path.`);
}

async function explained<Result>(folder: string, reading: Promise<Result>): Promise<Result> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, 'ENAMETOOLONG')) throw missing(folder);
    if (!isDenied(error)) throw error;
    throw new HarnessError('folder_unreadable', `${folder} cannot be read. Give the host's user access to it.`);
  }
}
