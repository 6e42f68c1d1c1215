import {
  closeSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { type BytePath, bytePath, bytesOf } from './byte-path.js';
import { type Entry, EXECUTABLE, LINK } from './git.js';
import { lastingSignature, Manifest } from './manifest.js';
import { pace } from './pace.js';

interface Copy {
  write(chunk: Buffer): void;
  finish(entry: Entry, original?: Stats): void;
  close(): void;
}

/** Fills a new draft with files of its own. No sandbox has seen it yet, so its paths can be trusted. */
export class Fork {
  readonly manifest = new Manifest();
  private readonly root: BytePath;

  constructor(root: string) {
    this.root = bytePath(root);
  }

  async makeDirectories(paths: BytePath[]): Promise<void> {
    for (const path of paths) {
      mkdirSync(this.at(path));
      await pace();
    }
  }

  begin(path: BytePath, mode: string): Copy {
    if (mode === LINK) {
      return {
        write: (target) => symlinkSync(target, this.at(path)),
        finish: (entry) => this.manifest.set(path, entry),
        close: () => {},
      };
    }
    const fd = openSync(this.at(path), 'wx', mode === EXECUTABLE ? 0o755 : 0o644);
    return {
      write: (chunk) => writeFileSync(fd, chunk),
      finish: (entry, original) => {
        // With the original's time, the user's index vouches for the copy, and any later write shows.
        if (original) futimesSync(fd, original.atimeMs / 1000, original.mtimeMs / 1000);
        this.manifest.set(path, entry, lastingSignature(fstatSync(fd)));
      },
      close: () => closeSync(fd),
    };
  }

  remove(path: BytePath): void {
    rmSync(this.at(path), { force: true });
    this.manifest.delete(path);
  }

  private at(path: BytePath): Buffer {
    return bytesOf(`${this.root}/${path}`);
  }
}
