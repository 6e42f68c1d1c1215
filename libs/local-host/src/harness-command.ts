import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { homeOf, packagePath } from '@harness/platform';

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function programWords(env: NodeJS.ProcessEnv): string {
  const entry = packagePath('dist/harness.js');
  // npm and npx add their `.bin` folders to PATH for one command. The user's shell does not have them.
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => !folder.endsWith('node_modules/.bin'));
  const onPath = folders.map((folder) => join(folder, 'harness')).find((path) => existsSync(path));
  if (onPath && realpathSync(onPath) === entry) return 'harness';
  return (env.INIT_CWD ?? process.cwd()) === packagePath() ? 'npx harness' : `node ${shellWord(entry)}`;
}

/** What the user must type, in this folder in any terminal, to run this CLI on this home. */
export function harnessCommand(env: NodeJS.ProcessEnv): string {
  return `${env.HARNESS_HOME ? `HARNESS_HOME=${shellWord(homeOf(env))} ` : ''}${programWords(env)}`;
}
