import { execFileSync, spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { packagePath } from '@harness/platform';
import { Argument, program } from 'commander';
import { append } from './append.js';
import { codeMode } from './code-mode.js';
import { peerPath, type Figure } from './figures.js';
import { proxy } from './proxy.js';
import { taskStart } from './task-start.js';

const benchmarks: Record<string, () => Promise<Figure[]>> = {
  append,
  'code-mode': codeMode,
  'task-start': taskStart,
  proxy,
};

program
  .name('npm run bench --')
  .addArgument(new Argument('[name]', 'one benchmark').choices(Object.keys(benchmarks)))
  .option('--json', 'print {name, figures}, or with no name a list of those')
  .option('--offline', 'install nothing, and stay in this network namespace')
  .parse();
const { json, offline } = program.opts();
const [chosen] = program.args;

if (offline) {
  const results = [];
  for (const name of chosen ? [chosen] : Object.keys(benchmarks)) {
    const figures = await benchmarks[name]!();
    results.push({ name, figures });
    if (!json) console.table(Object.fromEntries(figures.map(({ figure, ...row }) => [`${name}: ${figure}`, row])));
  }
  if (json) console.log(JSON.stringify(chosen ? results[0] : results));
} else {
  const toStderr = { cwd: packagePath('test/bench'), stdio: ['ignore', 2, 2] as ['ignore', 2, 2] };
  const changedMs = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const stale = changedMs(peerPath('.package-lock.json')) < changedMs(packagePath('test/bench/package-lock.json'));
  if (stale) execFileSync('npm', ['install', '--no-save', '--loglevel=error'], toStderr);
  execFileSync(process.execPath, [packagePath('dist/harness.js'), 'prepare', 'claude-acp'], toStderr);
  // Peers and bare agents have no sandbox, so everything runs where there is no network but loopback.
  const again = [process.execPath, ...process.argv.slice(1), '--offline'];
  process.exitCode =
    spawnSync('bwrap', ['--dev-bind', '/', '/', '--unshare-net', ...again], { stdio: 'inherit' }).status ?? 1;
}
