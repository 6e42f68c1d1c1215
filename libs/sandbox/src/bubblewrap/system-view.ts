import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX_NODE_PREFIX } from '../layout.js';
import { nodeFiles } from '../node-files.js';

const SYSTEM_DIRECTORIES = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** What programs need of /etc. The rest may hold keys, passwords and facts about the machine. */
const ETC_ENTRIES =
  /^(alternatives|ld\.so\..*|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|locale\.alias|fonts|terminfo|crypto-policies|java.*|python[\d.]*)$/;
const ETC_FILES = ['/etc/ssl/certs', '/etc/ssl/openssl.cnf', '/etc/pki/tls/certs', '/etc/pki/ca-trust/extracted'];

/** Parts of /usr where people keep projects and settings. */
const PRIVATE_DIRECTORIES = ['/usr/src', '/usr/local/src', '/usr/local/etc', '/usr/local/var'];

function isInside(path: string, directory: string): boolean {
  return path.startsWith(`${directory}/`);
}

function systemPaths(): string[] {
  const etc = readdirSync('/etc').flatMap((name) => (ETC_ENTRIES.test(name) ? `/etc/${name}` : []));
  return [...SYSTEM_DIRECTORIES, ...etc, ...ETC_FILES].filter((path) => existsSync(path));
}

/** Bubblewrap's arguments for the system's programs and libraries. */
export function systemArguments(): string[] {
  return systemPaths().flatMap((path) =>
    SYSTEM_DIRECTORIES.includes(path) && lstatSync(path).isSymbolicLink()
      ? ['--symlink', readlinkSync(path), path]
      : ['--ro-bind', path, path],
  );
}

/** The outermost private directories that would show through a system directory. */
export function directoriesToCover(secret: string[]): string[] {
  const system = systemPaths();
  const exposed = [...secret, ...PRIVATE_DIRECTORIES]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => system.some((directory) => isInside(path, directory)));
  return [...new Set(exposed)].filter((path) => !exposed.some((other) => isInside(path, other)));
}

/** Bubblewrap's arguments for this process's Node. */
export function nodeArguments(): string[] {
  const { files, links } = nodeFiles();
  return [
    ...files.map(({ source, path }) => ['--ro-bind', source, join(SANDBOX_NODE_PREFIX, path)]),
    ...links.map(({ target, path }) => ['--symlink', target, join(SANDBOX_NODE_PREFIX, path)]),
  ].flat();
}
