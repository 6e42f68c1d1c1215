import { readFile, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { HarnessError, type LeftOut } from '@harness/contracts';
import { sha256, writePrivateFile } from '@harness/platform';
import type { Change } from './apply-plan.js';
import { type BytePath, bytePath } from './byte-path.js';
import { unlessAbsent } from './file-errors.js';
import type { IgnoreFile } from './ignore-rules.js';
import { Store } from './store.js';

/** Where a draft came from. It is written last, so a draft without it is unfinished. */
export interface Origin {
  /** Absent for an empty draft. */
  folder?: string;
  /** For a branch: the draft that its changes are merged into, and the directory in that one where they land. */
  parent?: { id: string; under: BytePath };
  top: string;
  has_history: boolean;
  ignores: IgnoreFile[];
  hidden: BytePath[];
  baseline: string;
  left_out: LeftOut[];
}

/** The task's folder, from the top of the draft. */
export function workingDirectory({ top, folder = top }: Origin): BytePath {
  return bytePath(relative(top, folder));
}

/** The layout of one draft's directory. A sandbox sees `files`, `home` and, read-only, `history`. */
export class Draft {
  readonly directory: string;
  readonly files: string;
  readonly home: string;
  readonly history: string;
  /** Holds the captured trees, on top of the store of the folder's snapshots. */
  readonly store: Store;
  /** The manifest of the last capture. */
  readonly manifest: string;
  /** A table of the files that the user has, with their permissions. No ignore rule takes these out of a capture. */
  readonly tracked: string;
  private readonly origin: string;

  constructor(
    drafts: string,
    private readonly id: string,
  ) {
    if (!/^\w[\w.-]{0,127}$/.test(id)) throw new HarnessError('invalid_input', `${id} is not the id of a draft.`);
    this.directory = join(drafts, id);
    this.files = join(this.directory, 'files');
    this.home = join(this.directory, 'home');
    this.history = join(this.directory, 'history');
    this.store = new Store(join(this.directory, 'git'));
    this.manifest = join(this.directory, 'manifest');
    this.tracked = join(this.directory, 'tracked');
    this.origin = join(this.directory, 'origin.json');
  }

  async findOrigin(): Promise<Origin | undefined> {
    const text = await unlessAbsent(readFile(this.origin, 'utf8'));
    return text === undefined ? undefined : (JSON.parse(text) as Origin);
  }

  writeOrigin(origin: Origin): Promise<void> {
    return writePrivateFile(this.origin, JSON.stringify(origin));
  }

  remove(): Promise<void> {
    return rm(this.directory, { recursive: true, force: true });
  }

  writeUndo(operation: string, undo: Change[]): Promise<void> {
    return writePrivateFile(this.undoFile(operation), serialize(undo));
  }

  async readUndo(operation: string): Promise<Change[]> {
    const bytes = await unlessAbsent(readFile(this.undoFile(operation)));
    if (!bytes) throw this.missing();
    return deserialize(bytes) as Change[];
  }

  private undoFile(operation: string): string {
    return join(this.directory, `undo-${sha256(operation)}`);
  }

  missing(): HarnessError {
    const message = `The draft ${this.id} is gone from ${this.directory}. Restore it, or start a new session.`;
    return new HarnessError('draft_missing', message);
  }
}
