import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { packagePath } from '@harness/platform';
import { eventually } from './eventually.js';
import type { TestHost } from './host.js';

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs the CLI on a real pseudo-terminal, which util-linux's `script` provides. */
export function atTerminal(host: TestHost, args: string[], cwd: string) {
  const command = [process.execPath, packagePath('dist/harness.js'), ...args].map(quoted).join(' ');
  const child = spawn(
    'script',
    ['--quiet', '--return', '--command', `stty cols 120 rows 40; exec ${command}`, '/dev/null'],
    {
      cwd,
      env: { ...host.env, TERM: 'xterm' },
    },
  );
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  return {
    screen: () => screen,
    shows: (text: string) => eventually(() => screen.includes(text)),
    type: (keys: string) => child.stdin.write(keys),
    exited: once(child, 'close').then(([code]) => code as number),
  };
}
