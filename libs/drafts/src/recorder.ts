import { readSync, type Stats } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { ancestorsOf, type BytePath } from './byte-path.js';
import { isDenied } from './file-errors.js';
import type { Fork } from './fork.js';
import { blobHash, type Entry, EXECUTABLE, FILE, LINK } from './git.js';
import type { Omission } from './left-out.js';
import { type LinklessTree, signatureOf } from './linkless-tree.js';
import { lastingSignature, type Manifest, QUIET_MS } from './manifest.js';
import { pace } from './pace.js';
import { type Store, TreeWriter } from './store.js';

const MAX_ROUNDS = 4;
const CHUNK_BYTES = 1 << 20;

interface Reading {
  entry: Entry;
  /** The file's signature when reading began. */
  signature: string;
  lasting: boolean;
  mtimeMs: number;
}

/** Brings a manifest, and the tree that it names, up to date with files on disk. */
export class Recorder {
  private readonly writer: TreeWriter;
  private readonly changed = new Map<BytePath, Entry>();

  /** With a `fork`, each file that is read is also copied there. */
  constructor(
    private readonly source: LinklessTree,
    store: Store,
    private readonly manifest: Manifest,
    private readonly fork?: Fork,
  ) {
    this.writer = new TreeWriter(store);
  }

  /** Records each file that holds still while it is read and a moment longer. Returns those that it could not. */
  async read(paths: BytePath[]): Promise<Omission[]> {
    const omissions: Omission[] = [];
    let pending = paths;
    for (let round = 0; round < MAX_ROUNDS && pending.length > 0; round++) {
      const readings = new Map<BytePath, Reading | undefined>();
      let quietAt = 0;
      for (const path of pending) {
        try {
          const reading = await this.readOne(path);
          readings.set(path, reading);
          quietAt = Math.max(quietAt, Math.min(reading?.mtimeMs ?? Infinity, Date.now()) + QUIET_MS);
        } catch (error) {
          if (!isDenied(error)) throw error;
          omissions.push({ path, reason: 'unreadable' });
        }
        await pace();
      }
      if (quietAt > Date.now()) await setTimeout(quietAt - Date.now());
      pending = await this.acceptStable(readings);
    }
    return [...omissions, ...pending.map((path) => ({ path, reason: 'unstable' as const }))];
  }

  /** Records a file from its content, whatever is on disk. */
  async put(path: BytePath, mode: string, content: Buffer): Promise<void> {
    const entry = await this.take(path, mode, content.length, [content]);
    this.accept(path, entry);
  }

  /**
   * Stores the tree. It loses the files that are not `present`, except at or under a path that could not be
   * examined: there the last recorded version stands, since not seeing a file is no proof that it was deleted.
   */
  async finish(present: Set<BytePath>, unexamined: Set<BytePath>): Promise<void> {
    const removed: BytePath[] = [];
    for (const path of this.manifest.paths()) {
      if (present.has(path)) continue;
      if (!ancestorsOf(path).some((directory) => unexamined.has(`${directory}/`))) removed.push(path);
      await pace();
    }
    for (const path of removed) this.manifest.delete(path);
    this.manifest.tree = await this.writer.finish(this.manifest.tree, removed, [...this.changed]);
  }

  close(): Promise<void> {
    return this.writer.close();
  }

  private async acceptStable(readings: Map<BytePath, Reading | undefined>): Promise<BytePath[]> {
    const unstable: BytePath[] = [];
    for (const [path, reading] of readings) {
      const now = this.source.stat(path);
      if (reading && now && signatureOf(now) === reading.signature) {
        this.accept(path, reading.entry, reading.lasting ? reading.signature : undefined);
      } else {
        this.fork?.remove(path);
        unstable.push(path);
      }
      await pace();
    }
    return unstable;
  }

  private accept(path: BytePath, entry: Entry, signature?: string): void {
    const known = this.manifest.get(path);
    if (known?.oid !== entry.oid || known.mode !== entry.mode) this.changed.set(path, entry);
    this.manifest.set(path, entry, signature);
  }

  private async readOne(path: BytePath): Promise<Reading | undefined> {
    const reading = async (stats: Stats, mode: string, size: number, chunks: Iterable<Buffer>): Promise<Reading> => ({
      signature: signatureOf(stats),
      lasting: lastingSignature(stats) !== undefined,
      mtimeMs: stats.mtimeMs,
      entry: await this.take(path, mode, size, chunks, stats),
    });
    const file = await this.source.read(path, (fd, stats) =>
      reading(stats, stats.mode & 0o100 ? EXECUTABLE : FILE, stats.size, chunksOf(fd, stats.size)),
    );
    if (file) return file;
    const stats = this.source.stat(path);
    const target = stats && this.source.readLink(path);
    return target && reading(stats, LINK, target.length, [target]);
  }

  /** One pass over the bytes serves the store, the fork and the hash. */
  private async take(
    path: BytePath,
    mode: string,
    size: number,
    chunks: Iterable<Buffer>,
    stats?: Stats,
  ): Promise<Entry> {
    const known = this.manifest.get(path);
    const vouched = known && stats && this.manifest.vouchesFor(path, signatureOf(stats)) ? known : undefined;
    const copy = this.fork?.begin(path, mode);
    const hash = vouched ? undefined : blobHash(size);
    const isLarge = size > CHUNK_BYTES;
    const small: Buffer[] = [];
    try {
      if (hash && isLarge) await this.writer.beginBlob(size);
      for (const chunk of chunks) {
        copy?.write(chunk);
        hash?.update(chunk);
        if (!isLarge) small.push(chunk);
        else await (hash ? this.writer.send(chunk) : pace());
      }
      const entry = vouched ?? { mode, oid: hash!.digest('hex') };
      if (!isLarge && entry.oid !== known?.oid) {
        await this.writer.beginBlob(size);
        for (const chunk of small) await this.writer.send(chunk);
      }
      copy?.finish(entry, stats);
      return entry;
    } finally {
      copy?.close();
    }
  }
}

/** Exactly `size` bytes. A file that shrinks is padded, and then fails the check for stability. */
export function* chunksOf(fd: number, size: number): Generator<Buffer> {
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - offset));
    let filled = 0;
    for (let count = -1; count !== 0 && filled < chunk.length; filled += count) {
      count = readSync(fd, chunk, filled, chunk.length - filled, offset + filled);
    }
    yield chunk.fill(0, filled);
  }
}
