import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { HarnessError } from '@harness/contracts';
import { packagePath } from '@harness/platform';
import { accountFiles, SANDBOX_ENV, SANDBOX_HOSTNAME, SANDBOX_LINK, SANDBOX_NODE, SANDBOX_USER } from '../layout.js';
import { quiet } from '../link/protocol.js';
import type { Mount } from '../sandbox.js';
import { scratchArguments } from './scratch-space.js';
import { seccompProgram } from './seccomp.js';
import { directoriesToCover, nodeArguments, systemArguments } from './system-view.js';

const INFO_FD = 3;
const ARGUMENTS_FD = 4;
const SECCOMP_FD = 5;
const FIRST_FILE_FD = 6;

const uid = SANDBOX_USER.id;
const SYNTHETIC_FILES = {
  ...accountFiles({ uid, gid: uid }),
  '/etc/hosts': `127.0.0.1 localhost ${SANDBOX_HOSTNAME}\n::1 localhost\n`,
  '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
};

const ISOLATION = [
  ['--unshare-all', '--unshare-user', '--uid', String(uid), '--gid', String(uid), '--hostname', SANDBOX_HOSTNAME],
  ['--cap-drop', 'ALL', '--new-session', '--die-with-parent'],
].flat();

export interface Confinement {
  /** Folders that must not show through the system's. */
  secret: string[];
  /** The start of a command line that runs the rest in the sandbox's cgroups. */
  enter: string[];
  /** What bounds the folders that live in memory, if this bubblewrap can. */
  memory_megabytes?: number;
}

let node: string[] | undefined;

function fileSystem(mounts: Mount[], { secret, memory_megabytes }: Confinement): string[] {
  const covered = directoriesToCover(secret);
  const outerFirst = mounts.toSorted((a, b) => a.target.length - b.target.length);
  return [
    systemArguments(),
    (node ??= nodeArguments()),
    ['--ro-bind', packagePath('dist/link.mjs'), SANDBOX_LINK],
    ...Object.keys(SYNTHETIC_FILES).map((path, index) => ['--file', String(FIRST_FILE_FD + index), path]),
    ['--proc', '/proc', '--dev', '/dev'],
    scratchArguments(memory_megabytes),
    ...covered.map((path) => ['--tmpfs', path]),
    ...outerFirst.map(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]),
    // Under a host that runs as root, the sandbox's user owns the kernel's settings in /proc.
    ...['/', '/proc', '/dev', ...covered]
      .filter((path) => !mounts.some(({ target }) => target === path))
      .map((path) => ['--remount-ro', path]),
  ].flat();
}

export function findBubblewrap(): string {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => join(directory, 'bwrap'))
    .find((path) => isAbsolute(path) && existsSync(path));
  if (found) return found;
  throw new HarnessError(
    'missing_program',
    'Sandboxes need bubblewrap, and `bwrap` is not on the PATH. Run `npm run setup`, or install the package `bubblewrap`.',
  );
}

/**
 * Root owns the host's device files, and its sandboxes could change their modes. Bubblewrap cannot mount a device
 * read-only, but inherits that from a private mount namespace.
 */
function deviceGuard(): string[] {
  if (process.getuid?.() !== 0) return [];
  const script = 'mount -n -o remount,bind,ro /dev && exec env -i "$@"';
  return ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, 'sh'];
}

/**
 * Starts the link under bubblewrap. `info` names the sandbox's first process. That process can be inspected from
 * inside, so it gets no environment, and its arguments come through a pipe.
 */
export function launch(
  mounts: Mount[],
  confinement: Confinement,
): { child: ChildProcessWithoutNullStreams; info: Readable } {
  const options = [
    ISOLATION,
    fileSystem(mounts, confinement),
    Object.entries(SANDBOX_ENV).flatMap((variable) => ['--setenv', ...variable]),
    ['--chdir', '/', '--info-fd', String(INFO_FD), '--seccomp', String(SECCOMP_FD)],
  ].flat();
  if (options.some((option) => option.includes('\0'))) {
    throw new HarnessError('sandbox_failed', 'A path to mount holds a NUL character. Choose another folder.');
  }
  const inputs = [
    options.map((option) => `${option}\0`).join(''),
    seccompProgram(process.arch),
    ...Object.values(SYNTHETIC_FILES),
  ];
  const argv = [
    ...confinement.enter,
    ...deviceGuard(),
    findBubblewrap(),
    '--args',
    String(ARGUMENTS_FD),
    SANDBOX_NODE,
    SANDBOX_LINK,
  ];
  const child = spawn(argv[0]!, argv.slice(1), {
    cwd: '/',
    env: {},
    // A Ctrl-C at the host's terminal is for the runner, which stops its sandboxes in order.
    detached: true,
    stdio: Array.from({ length: ARGUMENTS_FD + inputs.length }, () => 'pipe' as const),
  }) as ChildProcessWithoutNullStreams;
  inputs.forEach((text, index) => quiet(child.stdio[ARGUMENTS_FD + index] as Writable).end(text));
  return { child, info: child.stdio[INFO_FD] as Readable };
}
