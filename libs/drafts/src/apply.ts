import { HarnessError } from '@harness/contracts';
import { type Change, plan, readVersion, same } from './apply-plan.js';
import { ancestorsOf, type BytePath, isWithin, shown } from './byte-path.js';
import { isDenied } from './file-errors.js';
import type { Intent, Journal } from './journal.js';
import { type LinklessTree, withTree } from './linkless-tree.js';
import { pace } from './pace.js';
import { TargetWriter } from './target-writer.js';

const MAX_NAMED_CONFLICTS = 10;

export interface Target {
  /** A real path. The caller holds its lock. */
  directory: string;
  /** The directory in it that must outlast its files: the one where the user works. */
  keep: BytePath;
  /** Directories in it that must not be written to. */
  hidden: BytePath[];
  /** What to do about a conflict. */
  advice: string;
  /** Gets the changes that would undo exactly what is about to be written. Nothing is written until it resolves. */
  keepUndo?(undo: Change[]): Promise<void>;
}

/** Carries all of the changes into the target, or none. */
export function applyChanges(
  changes: Change[],
  { directory, keep, hidden, advice, ...given }: Target,
  journal: Journal,
): Promise<void> {
  return withTree(directory, async (target) => {
    const writer = new TargetWriter(target, journal.temporary);
    let intent: Intent | undefined;
    let done = 0;
    try {
      await journal.open();
      const { steps, conflicts } = await plan(target, changes, journal.store);
      const refused = changes.map(({ path }) => path).filter((path) => hidden.some((own) => isWithin(path, own)));
      if (conflicts.length + refused.length > 0) throw conflict([...conflicts, ...refused], advice);
      const around = (some: Change[]): BytePath[] => [...new Set(some.flatMap(({ path }) => ancestorsOf(path)))];
      intent = {
        target: directory,
        steps,
        made: around(steps).filter((path) => !target.stat(path)?.isDirectory()),
        vacated: around(steps.filter(({ after }) => !after)).filter((path) => !isWithin(keep, path)),
      };
      await given.keepUndo?.(reversed(steps));
      await journal.write(intent);
      for (const step of steps) {
        if (!(await writer.write(step))) throw conflict([step.path], advice);
        done++;
        await journal.countStep();
      }
      writer.prune(intent.vacated);
      await writer.sync();
    } catch (error) {
      if (intent) await carry(target, reversed(intent.steps.slice(0, done)), intent.made, journal);
      await journal.remove();
      if (!isDenied(error)) throw error;
      const message = `Some files in ${directory} cannot be changed, so none was. Give the host's user access to them.`;
      throw new HarnessError('folder_unreadable', message);
    }
    await journal.write('applied');
  });
}

/**
 * Ends an apply that was cut short. It is undone, unless every step was carried out or the user has since edited
 * only files that it had written: those edits build on the change, so it is finished. The caller holds the lock.
 */
export function settle(intent: Intent, journal: Journal): Promise<'applied' | 'undone'> {
  return withTree(intent.target, async (target) => {
    const done = await journal.stepsDone();
    const writer = new TargetWriter(target, journal.temporary);
    const edited: number[] = [];
    for (const [index, { path, before, after }] of intent.steps.entries()) {
      writer.discardStaged(path);
      const current = await readVersion(target, path);
      if (!same(current, before) && !same(current, after)) edited.push(index);
      await pace();
    }
    const builtOn = edited.length > 0 && edited.every((index) => index < done);
    if (builtOn || done === intent.steps.length) {
      await carry(target, intent.steps, intent.vacated, journal);
      await journal.write('applied');
      return 'applied';
    }
    await carry(target, reversed(intent.steps), intent.made, journal);
    await journal.remove();
    return 'undone';
  });
}

/** Carries what it can. Where a change conflicts with the user's own edit, that edit stands. */
async function carry(target: LinklessTree, changes: Change[], prune: BytePath[], journal: Journal): Promise<void> {
  const writer = new TargetWriter(target, journal.temporary);
  for (const step of (await plan(target, changes, journal.store)).steps) await writer.write(step);
  writer.prune(prune);
  await writer.sync();
}

function reversed(changes: Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

function conflict(conflicts: BytePath[], advice: string): HarnessError {
  const paths = [...new Set(conflicts)].sort().map(shown);
  const more = paths.length > MAX_NAMED_CONFLICTS ? ` and ${paths.length - MAX_NAMED_CONFLICTS} more` : '';
  const names = paths.slice(0, MAX_NAMED_CONFLICTS).join(', ') + more;
  return new HarnessError(
    'conflict',
    `Nothing was changed, because the folder has other changes at ${names}. ${advice}`,
    { paths },
  );
}
