import { createHash, type Hash } from 'node:crypto';
import { type Outcome, type ProgramOptions, start } from './program.js';

export const FILE = '100644';
export const EXECUTABLE = '100755';
export const LINK = '120000';
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** A file or a link as a tree records it. */
export interface Entry {
  mode: string;
  oid: string;
}

/** These outrank a repository's own settings, so none of them can make a reading command run a program or fetch. */
const SETTINGS = Object.entries({
  'core.fsmonitor': 'false',
  'core.hooksPath': '/dev/null',
  'core.quotePath': 'false',
  'pack.compression': '1',
  'fastimport.unpackLimit': '0',
});
const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ALLOW_PROTOCOL: '',
  GIT_NO_LAZY_FETCH: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_REF_PARANOIA: '0',
  GIT_CONFIG_COUNT: String(SETTINGS.length),
  ...Object.fromEntries(
    SETTINGS.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ),
};

export interface GitOptions extends ProgramOptions {
  input?: string | Buffer;
}

/** Runs git against one named git directory. Git never searches for one, and so never asks who owns it. */
export class Git {
  constructor(
    readonly directory: string,
    private readonly env: ProgramOptions['env'] = {},
  ) {}

  start(args: string[], options: ProgramOptions = {}): ReturnType<typeof start> {
    const env = { ...ENVIRONMENT, GIT_DIR: this.directory, ...this.env, ...options.env };
    return start('git', args, { ...options, env });
  }

  run(args: string[], options: GitOptions = {}): Promise<Outcome> {
    const { child, outcome } = this.start(args, options);
    child.stdin?.end(options.input);
    return outcome;
  }

  /** The output's records, with one character for each byte. A NUL ends each if `-z` is given, else a newline. */
  async records(args: string[], options?: GitOptions): Promise<string[]> {
    const { output } = await this.run(args, options);
    return output
      .toString('latin1')
      .split(args.includes('-z') ? '\0' : '\n')
      .slice(0, -1);
  }

  /** Runs a `diff-` command. A side on which the path does not exist is undefined. */
  async changes(command: string, args: string[], options?: GitOptions): Promise<TreeChange[]> {
    const records = await this.records([command, '-r', '-z', '--raw', '--no-renames', ...args], options);
    return Array.from({ length: records.length / 2 }, (_, index) => {
      const [fromMode = '', toMode = '', fromOid = '', toOid = '', status] = records[index * 2]!.slice(1).split(' ');
      return {
        path: records[index * 2 + 1]!,
        from: Number(fromMode) ? { mode: fromMode, oid: fromOid } : undefined,
        to: Number(toMode) ? { mode: toMode, oid: toOid } : undefined,
        unmerged: status === 'U',
      };
    });
  }

  async tree(args: string[]): Promise<Map<string, Entry>> {
    const entries = new Map<string, Entry>();
    for (const record of await this.records(['ls-tree', '-z', ...args])) {
      const tab = record.indexOf('\t');
      const [mode = '', , oid = ''] = record.slice(0, tab).split(' ');
      entries.set(record.slice(tab + 1), { mode, oid });
    }
    return entries;
  }

  /** The contents of those blobs that exist, by id. */
  async blobs(oids: string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    if (oids.length === 0) return blobs;
    const { output } = await this.run(['cat-file', '--batch'], { input: lines(new Set(oids)) });
    for (let offset = 0; offset < output.length;) {
      const body = output.indexOf('\n', offset) + 1;
      const [oid = '', , size] = output.toString('latin1', offset, body - 1).split(' ');
      if (size) blobs.set(oid, output.subarray(body, body + Number(size)));
      offset = size ? body + Number(size) + 1 : body;
    }
    return blobs;
  }
}

export interface TreeChange {
  path: string;
  from?: Entry;
  to?: Entry;
  unmerged: boolean;
}

export function lines(values: Iterable<string>): string {
  return Array.from(values, (value) => `${value}\n`).join('');
}

/** A path as git reads one that may hold any character. */
export function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Gives a blob's id once it has been fed the blob's bytes. */
export function blobHash(size: number): Hash {
  return createHash('sha1').update(`blob ${size}\0`);
}
