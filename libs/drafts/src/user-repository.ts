import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { HarnessError, messageOf } from '@harness/contracts';
import type { BytePath } from './byte-path.js';
import { unlessAbsent } from './file-errors.js';
import { Git, type GitOptions } from './git.js';
import type { IgnoreFile } from './ignore-rules.js';
import type { Outcome } from './program.js';

export interface Refs {
  /** The content of a HEAD file. */
  head: string;
  /** Undefined before the first commit. */
  commit?: string;
  /** Branches, tags and remote-tracking branches, as `oid name`. The stash is private. */
  named: string[];
  /** Every object that those lead to directly, sorted. */
  tips: string[];
}

/** The user's repository. It gets only commands that read objects, refs and the index, never the working tree,
 * so git is told that the working tree is the directory it runs in, `/`. */
export class UserRepository extends Git {
  private constructor(
    readonly top: string,
    directory: string,
    /** Holds what linked worktrees share. */
    readonly common: string,
  ) {
    super(directory, { GIT_WORK_TREE: '/' });
  }

  /** The repository whose top is exactly this directory. */
  static async at(top: string): Promise<UserRepository | undefined> {
    const marker = join(top, '.git');
    const pointer = /^gitdir: (.+?)\r?$/m.exec(await readText(marker))?.[1];
    const directory = pointer ? resolve(top, pointer) : marker;
    if (!(await readText(join(directory, 'HEAD')))) return undefined;
    return new UserRepository(
      top,
      directory,
      resolve(directory, (await readText(join(directory, 'commondir'))).trim()),
    );
  }

  override async run(args: string[], options?: GitOptions): Promise<Outcome> {
    try {
      return await super.run(args, options);
    } catch (error) {
      if (error instanceof HarnessError) throw error;
      const message = `The repository at ${this.top} cannot be read. Check it with git status. ${messageOf(error)}`;
      throw new HarnessError('folder_unreadable', message);
    }
  }

  tracked(): Promise<BytePath[]> {
    return this.records(['ls-files', '-z']);
  }

  /** The user's global ignore file, then the repository's private one. */
  async ignores(): Promise<IgnoreFile[]> {
    const { XDG_CONFIG_HOME } = process.env;
    const { output } = await this.run(['config', '--path', '--get', 'core.excludesFile'], {
      env: { HOME: homedir(), XDG_CONFIG_HOME },
      accepts: (code) => code === 1,
    });
    const global = output.toString().trimEnd() || join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
    const texts = await Promise.all([resolve(this.top, global), join(this.common, 'info/exclude')].map(readText));
    return texts.map((text) => ({ directory: this.top, text }));
  }

  async refs(): Promise<Refs> {
    const [listed, head] = await Promise.all([
      this.records(['show-ref', '--head', '--dereference'], { accepts: (code) => code === 1 }),
      readText(join(this.directory, 'HEAD')),
    ]);
    const shared = listed.filter((line) => / (HEAD$|refs\/(heads|tags|remotes)\/)/.test(line));
    const commit = shared.find((line) => line.endsWith(' HEAD'))?.split(' ')[0];
    return {
      // A repository that keeps its refs in a reftable has a placeholder for a HEAD file.
      head: /^ref: refs\/heads\/[^.]/.test(head) ? head : `${commit ?? 'ref: refs/heads/main'}\n`,
      commit,
      named: shared.filter((line) => !/( HEAD|\^\{\})$/.test(line)),
      tips: [...new Set(shared.map((line) => line.slice(0, line.indexOf(' '))))].sort(),
    };
  }
}

/** Empty if no regular file is there. */
export async function readText(path: string): Promise<string> {
  return (await unlessAbsent(stat(path)))?.isFile() ? readFile(path, 'utf8') : '';
}
