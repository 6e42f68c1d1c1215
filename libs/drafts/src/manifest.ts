import type { Stats } from 'node:fs';
import type { BytePath } from './byte-path.js';
import { EMPTY_TREE, type Entry } from './git.js';
import { signatureOf } from './linkless-tree.js';
import { readPathTable, writePathTable } from './path-table.js';

/** How long a file must have been still to count as written. It is well above a tick of the kernel's clock. */
export const QUIET_MS = 25;
const COARSE_CLOCK_MS = 2000;

/** A stored tree, with what each of its files looked like on disk, so that an unchanged one need not be read again. */
export class Manifest {
  /** Each row is `mode oid signature`. The row of the path '' is the tree's id. */
  constructor(private readonly rows = new Map<BytePath, string>()) {}

  static async read(file: string): Promise<Manifest> {
    return new Manifest(await readPathTable(file));
  }

  write(file: string): Promise<void> {
    return writePathTable(file, this.rows);
  }

  get tree(): string {
    return this.rows.get('') ?? EMPTY_TREE;
  }

  set tree(oid: string) {
    this.rows.set('', oid);
  }

  *paths(): Generator<BytePath> {
    for (const path of this.rows.keys()) if (path) yield path;
  }

  get(path: BytePath): Entry | undefined {
    const row = this.rows.get(path);
    return row === undefined ? undefined : { mode: row.slice(0, 6), oid: row.slice(7, 47) };
  }

  /** Whether the file on disk is surely the one recorded. */
  vouchesFor(path: BytePath, signature: string): boolean {
    return this.rows.get(path)?.slice(48) === signature;
  }

  set(path: BytePath, { mode, oid }: Entry, signature = ''): void {
    this.rows.set(path, `${mode} ${oid} ${signature}`);
  }

  delete(path: BytePath): void {
    this.rows.delete(path);
  }
}

/** Undefined for a file written so recently that a further write might leave its signature as it is. */
export function lastingSignature(stats: Stats): string | undefined {
  const margin = stats.mtimeMs % 1000 === 0 ? COARSE_CLOCK_MS : QUIET_MS;
  return Date.now() - stats.mtimeMs > margin ? signatureOf(stats) : undefined;
}
