import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { HarnessError } from '@harness/contracts';
import type { Sandbox } from '@harness/sandbox';
import readBody from 'raw-body';
import { runCommand, type CommandRequest, type CommandResult } from './run-command.js';

export const MAX_FILE_BYTES = 4 * 2 ** 20;
const TIMEOUT_SECONDS = '30';

/** One file or link with its mode, as a tar archive in base64. */
export interface Packed {
  folder: string;
  archive: string;
}

/**
 * A draft as its sandbox sees it. Every operation runs in there, so a link that the agent made can lead
 * nowhere that the agent could not go itself.
 */
export class DraftView {
  constructor(
    private readonly sandbox: Pick<Sandbox, 'spawn' | 'file'>,
    private readonly place: { mount_at: string; cwd: string },
  ) {}

  get cwd(): string {
    return this.place.cwd;
  }

  /** The top of the project's repository. */
  get top(): string {
    return this.place.mount_at;
  }

  contains(realPath: string): boolean {
    return `${realPath}/`.startsWith(`${this.place.mount_at}/`);
  }

  /** Where these paths lead, links followed. They need not exist. */
  async realPaths(paths: string[]): Promise<string[]> {
    return paths.length === 0 ? [] : entriesOf(await this.sandbox.file({ type: 'resolve', cwd: this.cwd, paths }));
  }

  /** Throws unless the path leads to somewhere in the draft. */
  async locate(path: string): Promise<string> {
    const [real = ''] = await this.realPaths([path]);
    if (this.contains(real)) return real;
    throw new HarnessError('forbidden', `${path} is outside the project. Use a path under ${this.place.mount_at}.`);
  }

  async exists(path: string): Promise<boolean> {
    return (await this.sandbox.file({ type: 'exists', path })).length > 0;
  }

  /** Throws unless it is a file of UTF-8 text, which alone can be written back unharmed. */
  async read(path: string): Promise<string> {
    const bytes = await this.sandbox.file({ type: 'read', path, max_bytes: MAX_FILE_BYTES + 1 });
    if (bytes.length > MAX_FILE_BYTES) throw tooLarge(path);
    const content = bytes.toString();
    if (bytes.includes(0) || !bytes.equals(Buffer.from(content)))
      throw new HarnessError('invalid_input', `${path} is not UTF-8 text, so this tool cannot open it.`);
    return content;
  }

  async write(path: string, content: string, { replace }: { replace: boolean }): Promise<void> {
    await this.sandbox.file({ type: 'write', path, content, replace });
  }

  async remove(path: string): Promise<void> {
    await this.sandbox.file({ type: 'remove', path });
  }

  async pack(path: string): Promise<Packed> {
    const folder = posix.dirname(path);
    const archive = await this.run('tar -cb 1 --no-recursion -C "$2" -- "./${1##*/}"', [path, folder]);
    return { folder, archive: archive.toString('base64') };
  }

  /** Throws if something else has taken the file's place. */
  async unpack({ folder, archive }: Packed): Promise<void> {
    await this.run('mkdir -p -- "$1" && tar -xpk -C "$1"', [folder], Buffer.from(archive, 'base64'));
  }

  /** The regular files at or under a path, sorted, without git's own and installed packages. */
  async list(path: string): Promise<string[]> {
    const script = `find "$1" ! -samefile "$1" \\( -name .git -o -name node_modules \\) -prune -o -type f -print0`;
    return entriesOf(await this.run(script, [path])).sort();
  }

  /** The first lines that match, each as `path:line:text`. */
  async search(pattern: string, paths: string[], max_lines: number): Promise<string[]> {
    const script = `grep -E -e "$1" /dev/null; [ $? = 1 ] || exit 1
      xargs -0r grep -EHIns -e "$1" -- | head -n "$2" | cut -c 1-500`;
    const found = await this.run(script, [pattern, String(max_lines)], paths.join('\0'));
    return found.toString().split('\n').slice(0, -1);
  }

  runCommand(request: CommandRequest): Promise<CommandResult> {
    return runCommand(this.sandbox, this.cwd, request);
  }

  private async run(script: string, args: string[], input: string | Buffer = ''): Promise<Buffer> {
    const argv = ['timeout', TIMEOUT_SECONDS, 'sh', '-c', script, 'sh', ...args];
    const { stdin, stdout, stderr, exited } = await this.sandbox.spawn({ argv, cwd: this.cwd, env: {} });
    stdin.end(input);
    const output = readBody(stdout, { limit: MAX_FILE_BYTES }).catch(() => {
      stdout.resume();
      throw tooLarge(args[0]);
    });
    const [bytes, complaint, code] = await Promise.all([output, text(stderr), exited]);
    if (code === 0) return bytes;
    throw new HarnessError('invalid_input', complaint.trim().slice(0, 1000) || 'The operation did not finish.');
  }
}

function tooLarge(path = ''): HarnessError {
  return new HarnessError('too_large', `${path} holds more than this tool's limit of ${MAX_FILE_BYTES} bytes.`);
}

function entriesOf(bytes: Buffer): string[] {
  return bytes.toString().split('\0').slice(0, -1);
}
