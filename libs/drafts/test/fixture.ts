import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach } from '@jest/globals';
import { Drafts } from '@harness/drafts';

type Files = Record<string, string | Buffer>;

const made: string[] = [];
afterEach(() => {
  for (const path of made.splice(0)) fs.rmSync(path, { recursive: true, force: true });
});

export const TEN_LINES = 'abcdefghij'.replace(/./g, '$&\n');

export function write(directory: string, files: Files): void {
  fs.mkdirSync(directory, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(directory, path)), { recursive: true });
    fs.writeFileSync(join(directory, path), content);
  }
}

export function git(directory: string, args: string, env: Record<string, string> = {}): string {
  return execFileSync('git', args.split(' '), {
    cwd: directory,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...env },
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

export const AS_USER = '-c user.name=User -c user.email=user@example.com';

export function commit(directory: string, files: Files, message = 'first'): void {
  write(directory, files);
  git(directory, 'init -q -b main');
  git(directory, 'add -Af');
  git(directory, `${AS_USER} commit -q --allow-empty -m ${message}`);
}

/** Everything under a directory but `.git`, one character a byte. A link reads `-> target`, an executable `+x …`. */
export function contents(directory: string, under = ''): Record<string, string> {
  const at = (path: string): Buffer => Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(path, 'latin1')]);
  const result: Record<string, string> = {};
  const names = fs.readdirSync(at(under), 'latin1').filter((name) => name !== '.git');
  if (under && names.length === 0) result[under] = 'empty directory';
  for (const path of names.map((name) => under + name)) {
    const stats = fs.lstatSync(at(path));
    if (stats.isDirectory()) Object.assign(result, contents(directory, `${path}/`));
    else if (stats.isSymbolicLink()) result[path] = `-> ${fs.readlinkSync(at(path), 'latin1')}`;
    else if (stats.isFile()) result[path] = (stats.mode & 0o100 ? '+x ' : '') + fs.readFileSync(at(path), 'latin1');
  }
  return result;
}

/** A workspace with an empty `folder` in it, and a host beside it. */
export class Fixture {
  readonly base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'harness-drafts-')));
  readonly workspace = join(this.base, 'workspace');
  readonly folder = join(this.workspace, 'project');
  readonly settings: ConstructorParameters<typeof Drafts>[0] = {
    root: join(this.base, 'host/coding'),
    home: join(this.base, 'host'),
    workspace_roots: [this.workspace],
    max_files: 10_000,
    max_bytes: 1e9,
  };
  readonly drafts = new Drafts(this.settings);

  constructor() {
    made.push(this.base);
    write(this.folder, {});
  }

  async start(id = 'one', folder = this.folder): Promise<Started> {
    const created = await this.drafts.create(id, folder);
    return new Started(this.drafts, id, created, await this.drafts.locate(id));
  }
}

class Started {
  readonly files: string;

  constructor(
    private readonly drafts: Drafts,
    private readonly id: string,
    readonly created: Awaited<ReturnType<Drafts['create']>>,
    readonly location: Awaited<ReturnType<Drafts['locate']>>,
  ) {
    this.files = location.files;
  }

  /** Git in the draft, with the history that a sandbox would have mounted. */
  git(args: string): string {
    return git(this.files, args, { GIT_ALTERNATE_OBJECT_DIRECTORIES: this.location.read_only[0]?.source ?? '' });
  }

  async propose(): Promise<Awaited<ReturnType<Drafts['capture']>> & Partial<Awaited<ReturnType<Drafts['diff']>>>> {
    const captured = await this.drafts.capture(this.id);
    return { ...captured, ...(await this.drafts.diff(this.id, this.created.baseline, captured.tree)) };
  }

  /** Returns a function that reverts. */
  async apply(operation = `apply-${this.id}`): Promise<() => Promise<void>> {
    const [from, { tree: to }] = [this.created.baseline, await this.drafts.capture(this.id)];
    await this.drafts.apply(this.id, { operation, from, to });
    return () => this.drafts.revert(this.id, { operation: `revert-${operation}`, of: operation });
  }
}
