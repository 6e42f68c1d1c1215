// Brings a checkout up to date: dependencies, the build, then the system's packages.
// It runs before anything is installed or built, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SOURCES = [
  'libs',
  'services',
  'clients',
  'examples',
  'test/bench',
  'test/support',
  'package.json',
  'package-lock.json',
  'rolldown.config.ts',
  'tsconfig.json',
  'nest-cli.json',
];
/** Dated at the start of the last whole build, so an edit made during a build counts as newer. */
const BUILD_STAMP = 'dist/.built';

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs npm. Its standard output is shown only if it fails.
 * @param {string[]} args
 * @returns {void}
 */
function npm(...args) {
  const { status, error, stdout } = spawnSync('npm', args, { stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8' });
  if (status !== 0) fail(`${stdout ?? ''}\`npm ${args.join(' ')}\` failed. ${error?.message ?? 'The cause is above.'}`);
}

/**
 * When a file, or anything in a folder, last changed; 0 if it is missing. Tests do not count.
 * @param {string} path
 * @returns {number}
 */
function changedMs(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = readdirSync(path).filter((name) => name !== 'node_modules' && !name.endsWith('.spec.ts'));
  return Math.max(stats.mtimeMs, ...names.map((name) => changedMs(join(path, name))));
}

/** @returns {void} */
function checkMachine() {
  if (!['linux', 'darwin'].includes(process.platform))
    fail('Harness Host needs Linux or macOS. On Windows, use WSL 2.');
  const oldest = JSON.parse(readFileSync('package.json', 'utf8')).engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    fail(
      `Harness Host needs Node ${oldest} or newer, and this is ${process.versions.node}. Get it from https://nodejs.org.`,
    );
  }
}

/** @returns {void} */
function install() {
  const hasBuildTools = existsSync('node_modules/rolldown');
  if (hasBuildTools && changedMs('node_modules/.package-lock.json') >= changedMs('package-lock.json')) return;
  console.error('Installing dependencies…');
  npm('ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error');
}

/** @returns {void} */
function build() {
  if (changedMs(BUILD_STAMP) > Math.max(...SOURCES.map(changedMs))) return;
  console.error('Building…');
  const pending = `${BUILD_STAMP}.pending`;
  mkdirSync('dist/chunks', { recursive: true });
  writeFileSync(pending, new Date().toISOString());
  npm('run', '--silent', 'build');
  // Old chunks go only now, so a running host can restart a service even after a build that failed.
  for (const chunk of readdirSync('dist/chunks').map((name) => join('dist/chunks', name))) {
    if (changedMs(chunk) < changedMs(pending)) rmSync(chunk);
  }
  chmodSync('dist/harness.js', 0o755);
  renameSync(pending, BUILD_STAMP);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
checkMachine();
install();
build();
// On macOS the host runs under Compose, whose images hold the system's packages.
if (process.platform === 'linux' || process.argv.includes('--tests'))
  await import(new URL('../dist/setup.js', import.meta.url).href);
