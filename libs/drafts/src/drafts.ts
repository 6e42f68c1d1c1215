import { mkdir, readdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { HarnessError, type LeftOut, type Workspace } from '@harness/contracts';
import { KeyedMutex, sha256, syncDirectory } from '@harness/platform';
import { applyChanges, settle } from './apply.js';
import { type Change, type Version, withExecutable } from './apply-plan.js';
import { branch } from './branch.js';
import { childOf, isWithin, shown } from './byte-path.js';
import { capture } from './capture.js';
import { type Difference, difference, oidsOf, treeChanges, treeHolds } from './difference.js';
import { Draft, type Origin, workingDirectory } from './draft.js';
import { HISTORY_MOUNT, IDENTITY } from './draft-repository.js';
import { unlessAbsent } from './file-errors.js';
import { FolderRules, type FolderSettings, listScope } from './folder.js';
import { EMPTY_TREE, type Entry, EXECUTABLE, LINK } from './git.js';
import { DEFAULT_IGNORES } from './ignore-rules.js';
import { Journal } from './journal.js';
import { describeOmissions } from './left-out.js';
import { withLock } from './lock.js';
import { readPathTable, writePathTable } from './path-table.js';
import { snapshot } from './snapshot.js';

const EMPTY_MOUNT = '/workspace';
const FOLDER_ADVICE = 'Set those aside and try again, or start a new session.';
const MERGE_ADVICE = "Read the sub-agent's patch and make its changes yourself, or delegate again on a fresh copy.";

export interface DraftLocation {
  /** The host directory to mount read-write at `mount_at`. */
  files: string;
  /** The agent's private home, which lasts as long as the draft. */
  home: string;
  mount_at: string;
  /** The task's folder, at or under `mount_at`. */
  cwd: string;
  /** Further mounts that git in the draft needs. They share files with other drafts, so they must be read-only. */
  read_only: { source: string; target: string }[];
}

/** Private copies of users' folders, and the way from a change in one back to its folder. */
export class Drafts {
  private readonly byDraft = new KeyedMutex();
  private readonly byOperation = new KeyedMutex();

  constructor(private readonly settings: FolderSettings) {}

  /** Returns the real path of a folder that can be drafted, or says why it cannot. Writes nothing. */
  async check(folder: string): Promise<string> {
    const rules = await FolderRules.load(this.settings);
    const real = await rules.admit(folder);
    await listScope(await rules.scopeOf(real), this.settings);
    return real;
  }

  /** Forks a draft of the folder as it is now. An unfinished draft of this id is replaced; a finished one is kept. */
  create(id: string, folder: string | undefined): Promise<{ baseline: string; left_out: LeftOut[] }> {
    return this.byDraft.run(id, async () => {
      const draft = await this.draft(id);
      const fill = (): Promise<Origin> => (folder === undefined ? fillEmpty(draft) : this.fill(draft, folder));
      const { baseline, left_out } = (await draft.findOrigin()) ?? (await this.fork(draft, fill));
      return { baseline, left_out };
    });
  }

  /** Makes a draft whose changes can go only into `parent`, empty or as a copy of it. A finished one is kept. */
  branch(id: string, parent: string, workspace: Workspace): Promise<void> {
    return this.byDraft.run(id, async () => {
      const draft = await this.draft(id);
      if (await draft.findOrigin()) return;
      const { draft: source, origin } = await this.open(parent);
      await this.fork(draft, async () => {
        if (workspace === 'empty')
          return { ...(await fillEmpty(draft)), parent: { id: parent, under: workingDirectory(origin) } };
        const { tree, omissions } = await this.byDraft.run(parent, () => branch(source, origin, this.settings, draft));
        return { ...origin, parent: { id: parent, under: '' }, baseline: tree, left_out: describeOmissions(omissions) };
      });
    });
  }

  /** Removes a draft that no sandbox has seen. */
  discard(id: string): Promise<void> {
    return this.byDraft.run(id, async () => (await this.draft(id)).remove());
  }

  /** Where the top of a branch lands, as its parent's sandbox sees it. */
  async mergesAt(id: string): Promise<string> {
    const { parent } = (await this.open(id)).origin;
    if (!parent) throw new HarnessError('wrong_state', `The draft ${id} is not a branch.`);
    return join((await this.open(parent.id)).origin.top, shown(parent.under));
  }

  async locate(id: string): Promise<DraftLocation> {
    const { draft, origin } = await this.open(id);
    return {
      files: draft.files,
      home: draft.home,
      mount_at: origin.top,
      cwd: origin.folder ?? origin.top,
      read_only: origin.has_history ? [{ source: draft.history, target: HISTORY_MOUNT }] : [],
    };
  }

  /** Stores the draft's files durably. A file that will not hold still keeps its last captured version, and is named. */
  capture(id: string): Promise<{ tree: string; left_out: LeftOut[] }> {
    return this.byDraft.run(id, async () => {
      const { draft, origin } = await this.open(id);
      const { tree, omissions } = await capture(draft, origin, this.settings);
      return { tree, left_out: describeOmissions(omissions) };
    });
  }

  /** Undefined when the trees are equal. */
  async diff(id: string, from: string, to: string): Promise<Difference | undefined> {
    return from === to ? undefined : difference((await this.open(id)).draft.store, from, to);
  }

  /** Whether the path, as the sandbox sees it, is a file or a directory in that tree. */
  async holds(id: string, tree: string, path: string): Promise<boolean> {
    const { draft, origin } = await this.open(id);
    const absolute = resolve(origin.folder ?? origin.top, path);
    if (absolute === origin.top) return true;
    if (!isWithin(absolute, origin.top) || path.includes('\0')) return false;
    return treeHolds(draft.store, tree, relative(origin.top, absolute));
  }

  /**
   * Carries the change into the user's folder, or a branch's into its parent, merged with what changed there meanwhile,
   * or writes nothing and throws `conflict`. An operation is applied at most once.
   */
  apply(id: string, { operation, from, to }: { operation: string; from: string; to: string }): Promise<void> {
    return this.write(id, operation, (draft) => loadChanges(draft, from, to));
  }

  /** Undoes what the operation `of` wrote, and no more: a change that the user had made too stays. Like `apply` otherwise. */
  revert(id: string, { operation, of }: { operation: string; of: string }): Promise<void> {
    return this.write(id, operation, (draft) => draft.readUndo(of));
  }

  /** Finishes or undoes an apply that a crash cut short, and says which. One that never began is 'undone'. */
  recover(operation: string): Promise<'applied' | 'undone'> {
    return this.byOperation.run(operation, async () => this.settle(await this.journal(operation)));
  }

  /** Drops the journal of an operation whose outcome is stored elsewhere. */
  forget(operation: string): Promise<void> {
    return this.byOperation.run(operation, async () => (await this.journal(operation)).remove());
  }

  /** Moves every draft that is not known to the quarantine, and returns their ids. */
  async quarantine(known: Set<string>): Promise<string[]> {
    const drafts = await this.directory('drafts');
    const strays = (await readdir(drafts)).filter((id) => !known.has(id));
    for (const id of strays) {
      const place = join(await this.directory('quarantine'), `${id}.${Date.now()}`);
      await this.byDraft.run(id, () => unlessAbsent(rename(join(drafts, id), place)));
    }
    return strays;
  }

  /** The parent's sandbox may be at work. An apply follows no link, and rechecks each file before it is replaced. */
  private write(id: string, operation: string, changesOf: (draft: Draft) => Promise<Change[]>): Promise<void> {
    return this.byOperation.run(operation, async () => {
      const journal = await this.journal(operation);
      if ((await this.settle(journal)) === 'applied') return;
      const { draft, origin } = await this.open(id);
      const { top, folder, parent } = origin;
      if (parent) return this.merge(await changesOf(draft), parent, journal);
      if (!folder) throw new HarnessError('folder_missing', 'This session has no folder. Save its patch instead.');
      const rules = await FolderRules.load(this.settings);
      if ((await rules.admit(top)) !== top) {
        throw new HarnessError('folder_not_allowed', `${top} now leads elsewhere through a link. Put the folder back.`);
      }
      const changes = await changesOf(draft);
      const target = {
        directory: top,
        keep: workingDirectory(origin),
        hidden: rules.hiddenIn(top),
        advice: FOLDER_ADVICE,
        keepUndo: (undo: Change[]) => draft.writeUndo(operation, undo),
      };
      await this.withFolder(top, () => applyChanges(changes, target, journal));
      await this.byDraft.run(id, () => trackAdded(draft, changes));
    });
  }

  private async merge(
    changes: Change[],
    { id, under }: NonNullable<Origin['parent']>,
    journal: Journal,
  ): Promise<void> {
    const { draft, origin } = await this.open(id);
    const target = {
      directory: draft.files,
      keep: workingDirectory(origin),
      hidden: origin.hidden,
      advice: MERGE_ADVICE,
    };
    const placed = changes.map((change) => ({ ...change, path: childOf(under, change.path) }));
    await this.byDraft.run(id, () => this.withFolder(draft.files, () => applyChanges(placed, target, journal)));
  }

  private async fork(draft: Draft, fill: () => Promise<Origin>): Promise<Origin> {
    await draft.remove();
    try {
      await Promise.all([draft.files, draft.home].map((path) => mkdir(path, { recursive: true })));
      await writeFile(join(draft.home, '.gitconfig'), `${IDENTITY}[safe]\n\tdirectory = *\n`);
      const origin = await fill();
      await Promise.all([draft.writeOrigin(origin), syncDirectory(join(draft.directory, '..'))]);
      return origin;
    } catch (error) {
      await draft.remove();
      throw error;
    }
  }

  private async fill(draft: Draft, given: string): Promise<Origin> {
    const rules = await FolderRules.load(this.settings);
    const folder = await rules.admit(given);
    const scope = await rules.scopeOf(folder);
    const { top, ignores, hidden, repository } = scope;
    const { tree, omissions } = await this.withFolder(top, (cache) => snapshot(scope, this.settings, cache, draft));
    await mkdir(join(draft.files, relative(top, folder)), { recursive: true });
    const left_out = describeOmissions(omissions);
    return { folder, top, has_history: repository !== undefined, ignores, hidden, baseline: tree, left_out };
  }

  private async settle(journal: Journal): Promise<'applied' | 'undone'> {
    const seen = await journal.read();
    if (typeof seen !== 'object') return seen ?? 'undone';
    return this.withFolder(seen.target, async () => {
      // Another process may have ended it while this one waited for the lock.
      const state = await journal.read();
      if (typeof state !== 'object') return state ?? 'undone';
      return (await unlessAbsent(stat(state.target))) ? settle(state, journal) : 'undone';
    });
  }

  /** One lock covers a folder and its cache, so a snapshot never sees half of an apply that is under way. */
  private async withFolder<Result>(top: string, job: (cache: string) => Promise<Result>): Promise<Result> {
    const cache = await this.directory(join('stores', sha256(top).slice(0, 32)));
    return withLock(join(cache, 'lock'), () => job(cache));
  }

  private async open(id: string): Promise<{ draft: Draft; origin: Origin }> {
    const draft = await this.draft(id);
    const [origin, files] = await Promise.all([draft.findOrigin(), unlessAbsent(stat(draft.files))]);
    if (!origin || !files) throw draft.missing();
    return { draft, origin };
  }

  private async draft(id: string): Promise<Draft> {
    return new Draft(await this.directory('drafts'), id);
  }

  private async journal(operation: string): Promise<Journal> {
    return new Journal(await this.directory('journal'), operation);
  }

  /** The real path of a private directory under the root. */
  private async directory(name: string): Promise<string> {
    const path = join(this.settings.root, name);
    await mkdir(path, { recursive: true, mode: 0o700 });
    return realpath(path);
  }
}

async function fillEmpty(draft: Draft): Promise<Origin> {
  await draft.store.init();
  const ignores = [{ directory: EMPTY_MOUNT, text: DEFAULT_IGNORES }];
  return { top: EMPTY_MOUNT, has_history: false, ignores, hidden: [], baseline: EMPTY_TREE, left_out: [] };
}

/** A file that comes back after a revert gets the permissions that it had in the snapshot. */
async function loadChanges(draft: Draft, from: string, to: string): Promise<Change[]> {
  const [changes, tracked] = await Promise.all([treeChanges(draft.store, from, to), readPathTable(draft.tracked)]);
  const blobs = await draft.store.blobs(oidsOf(changes));
  return changes.map(({ path, from: before, to: after }) => {
    const version = ({ mode, oid }: Entry): Version => {
      const content = blobs.get(oid);
      if (!content) throw draft.missing();
      const permissions = withExecutable(parseInt(tracked.get(path) || '666', 8), mode === EXECUTABLE);
      return { isLink: mode === LINK, content, permissions };
    };
    return { path, before: before && version(before), after: after && version(after) };
  });
}

/** Once the user has a file, a new ignore rule in the draft must not read as its deletion. */
async function trackAdded(draft: Draft, changes: Change[]): Promise<void> {
  const tracked = await readPathTable(draft.tracked);
  const added = changes.filter(({ path, after }) => after && !tracked.has(path));
  for (const { path } of added) tracked.set(path, '');
  if (added.length > 0) await writePathTable(draft.tracked, tracked);
}
