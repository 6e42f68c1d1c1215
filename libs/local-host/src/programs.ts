import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Debian keeps nats-server in `/usr/sbin`, which an ordinary user's PATH lacks. */
function searchPath(): string[] {
  return [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), '/usr/sbin'];
}

export function findProgram(name: string): string | undefined {
  return searchPath()
    .map((directory) => join(directory, name))
    .find((path) => existsSync(path));
}

function entriesOf(directory: string, pattern: RegExp): string[] {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names.filter((name) => pattern.test(name)).map((name) => join(directory, name));
}

/** Every directory that holds a Postgres server. Most distributions keep one a major version, off the PATH. */
export function findPostgresDirectories(): string[] {
  return [
    ...entriesOf('/usr/lib/postgresql', /^\d+$/).map((directory) => join(directory, 'bin')),
    ...entriesOf('/usr', /^pgsql-\d+$/).map((directory) => join(directory, 'bin')),
    ...searchPath(),
  ].filter((directory) => ['postgres', 'initdb'].every((name) => existsSync(join(directory, name))));
}
