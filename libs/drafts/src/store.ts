import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { syncDirectory, writePrivateFile } from '@harness/platform';
import { type BytePath, bytesOf } from './byte-path.js';
import { EMPTY_TREE, type Entry, Git, quoted } from './git.js';

const MAX_PACKS = 40;
const BATCH_BYTES = 1 << 18;

/** A bare repository of the host's own, which no sandbox can reach. Bytes go in and out unconverted. */
export class Store extends Git {
  private readonly objects = join(this.directory, 'objects');
  readonly packs = join(this.objects, 'pack');

  /** A store also reads the objects of its `base`. */
  async init(base?: Store): Promise<void> {
    await mkdir(this.packs, { recursive: true, mode: 0o700 });
    await Promise.all(
      [join(this.directory, 'refs'), join(this.objects, 'info')].map((path) => mkdir(path, { recursive: true })),
    );
    await Promise.all([
      writePrivateFile(join(this.directory, 'HEAD'), 'ref: refs/heads/none\n'),
      base && writePrivateFile(join(this.objects, 'info/alternates'), `${relative(this.objects, base.objects)}\n`),
    ]);
  }

  /** Joins small packs when there are many. It drops no object. */
  async compact(): Promise<void> {
    const packs = (await readdir(this.packs)).filter((name) => name.endsWith('.pack'));
    if (packs.length > MAX_PACKS) await this.run(['repack', '-dnq', '--geometric=2', '--no-write-bitmap-index']);
  }

  /** Merges two edits of one text. Undefined if they overlap, or if the file is binary. */
  async merge(base: Buffer, ours: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
    if ([base, ours, theirs].some((content) => content.subarray(0, 8000).includes(0))) return undefined;
    const scratch = await mkdtemp(join(this.directory, 'merge-'));
    try {
      const sides = [ours, base, theirs].map((content, index) => ({ content, path: join(scratch, String(index)) }));
      await Promise.all(sides.map(({ path, content }) => writeFile(path, content)));
      const { code, output } = await this.run(['merge-file', '-p', ...sides.map(({ path }) => path)], {
        accepts: (conflicts) => conflicts < 128,
      });
      return code === 0 ? output : undefined;
    } finally {
      await rm(scratch, { recursive: true });
    }
  }
}

/** Streams blobs and then one tree into a store, as one pack. Git starts only when there is something to write. */
export class TreeWriter {
  private importer?: ReturnType<Git['start']>;
  private batch: Buffer[] = [];
  private batchBytes = 0;

  constructor(private readonly store: Store) {}

  /** The next `size` bytes that are sent make a blob. */
  beginBlob(size: number): Promise<void> {
    return this.send(`blob\ndata ${size}\n`);
  }

  /** Stores `base` with the given paths removed and set, durably, and returns the new tree's id. */
  async finish(base: string, removed: BytePath[], set: [BytePath, Entry][]): Promise<string> {
    if (removed.length + set.length === 0) return base;
    await this.send('commit refs/scratch\ncommitter Harness <> 0 +0000\ndata 0\n');
    if (base !== EMPTY_TREE) await this.send(`M 040000 ${base} ""\n`);
    for (const path of removed) await this.send(`D ${quoted(path)}\n`);
    for (const [path, { mode, oid }] of set) await this.send(`M ${mode} ${oid} ${quoted(path)}\n`);
    await this.send('ls ""\n\nreset refs/scratch\n\ndone\n');
    const { child, outcome } = await this.flush();
    child.stdin?.end();
    const { output } = await outcome;
    await syncDirectory(this.store.packs);
    return /^040000 tree (\w+)/.exec(output.toString())?.[1] ?? EMPTY_TREE;
  }

  /** Stops a writer that did not finish. */
  async close(): Promise<void> {
    this.importer?.child.stdin?.end();
    await this.importer?.outcome.catch(() => {});
  }

  async send(data: BytePath | Buffer): Promise<void> {
    this.batch.push(typeof data === 'string' ? bytesOf(data) : data);
    this.batchBytes += data.length;
    if (this.batchBytes >= BATCH_BYTES) await this.flush();
  }

  private async flush(): Promise<ReturnType<Git['start']>> {
    if (!this.importer) {
      // Without this, glibc hands zlib's memory back to the kernel after every blob.
      const env = { MALLOC_TRIM_THRESHOLD_: String(1 << 24) };
      this.importer = this.store.start(['fast-import', '--quiet', '--depth=0'], { env });
      this.importer.outcome.catch(() => {});
    }
    const { child, outcome } = this.importer;
    const data = Buffer.concat(this.batch);
    this.batch = [];
    this.batchBytes = 0;
    const failure = await new Promise((resolve) => child.stdin?.write(data, resolve));
    if (failure) await outcome;
    return this.importer;
  }
}
