import { appendFile, mkdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { sha256, syncDirectory, writePrivateFile } from '@harness/platform';
import type { Change } from './apply-plan.js';
import type { BytePath } from './byte-path.js';
import { unlessAbsent } from './file-errors.js';
import { Store } from './store.js';

/** All that is needed to finish or undo an apply, even if its draft is gone. */
export interface Intent {
  target: string;
  steps: Change[];
  /** Directories that the apply makes. */
  made: BytePath[];
  /** Directories to remove if the apply leaves them empty. */
  vacated: BytePath[];
}

/** The durable record of one apply. */
export class Journal {
  readonly temporary: BytePath;
  /** For merging only. */
  readonly store: Store;
  private readonly directory: string;

  constructor(journals: string, operation: string) {
    const name = sha256(operation).slice(0, 32);
    this.directory = join(journals, name);
    this.temporary = `.harness-${name}.tmp`;
    this.store = new Store(this.directory);
  }

  async open(): Promise<void> {
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await syncDirectory(dirname(this.directory));
  }

  /** Undefined if the apply never began. */
  async read(): Promise<Intent | 'applied' | undefined> {
    const bytes = await unlessAbsent(readFile(join(this.directory, 'state')));
    return bytes && (deserialize(bytes) as Intent | 'applied');
  }

  write(state: Intent | 'applied'): Promise<void> {
    return writePrivateFile(join(this.directory, 'state'), serialize(state));
  }

  countStep(): Promise<void> {
    return appendFile(join(this.directory, 'progress'), '.');
  }

  /** At least this many steps were carried out. */
  async stepsDone(): Promise<number> {
    return (await unlessAbsent(stat(join(this.directory, 'progress'))))?.size ?? 0;
  }

  async remove(): Promise<void> {
    await rm(join(this.directory, 'state'), { force: true });
    await rm(this.directory, { recursive: true, force: true });
  }
}
