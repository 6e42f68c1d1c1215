import { spawn } from 'node:child_process';

/** Tries to show a web page. A machine with no browser is no failure: the link was printed. */
export function openBrowser(url: string): void {
  if (!/^https?:\/\//.test(url)) return;
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => process.stderr.write('Open this link in a browser. It works once.\n'))
    .unref();
}
