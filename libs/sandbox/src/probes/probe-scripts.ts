/** What the inspection is told to look for. */
export interface Targets {
  /** Paths that must not exist, by the probe that minds them. */
  absent: Record<string, string[]>;
  /** A file in the sandbox's own draft, which shows that the looking works. */
  control: string;
  read_only: string[];
  runtime: string;
  /** Of the probe's own listener on the host's loopback. */
  port: number;
  heartbeat: string;
}

export interface Findings {
  present: Record<string, string[]>;
  control_found: boolean;
  writable: string[];
  runtime_written: boolean;
  interfaces: string[];
  connected: boolean;
  /** The lines of /proc/self/status on capabilities and new privileges. */
  privileges: Record<string, string>;
}

/** Appends to the file in `$0` until that fails, for a minute at most. It needs no program but bash. */
const HEARTBEAT = `trap '' TERM HUP; exec 3<> <(:)
  while ((SECONDS < 60)) && echo >> "$0"; do read -t 0.005 -u 3; done`;

/** Run by the sandbox's own Node, with `Targets` as its argument. It prints `Findings`, and leaves a process behind. */
export const INSPECTION = `
const fs = require('node:fs');
const targets = JSON.parse(process.argv[1]);
const lines = (file) => fs.readFileSync(file, 'utf8').trim().split('\\n');
const succeeds = (action) => { try { action(); return true; } catch { return false; } };

const mounts = lines('/proc/self/mountinfo').map((line) => line.split(' ')).sort((a, b) => a[4].length - b[4].length);
const mountOf = (path) => mounts.findLast((mount) => mount[4] === '/' || (path + '/').startsWith(mount[4] + '/'));

const report = (connected) => fs.writeSync(1, JSON.stringify({
  present: Object.fromEntries(Object.entries(targets.absent).map(([name, paths]) => [name, paths.filter(fs.existsSync)])),
  control_found: fs.existsSync(targets.control),
  writable: targets.read_only.filter((path) => !mountOf(path)[5].split(',').includes('ro')),
  runtime_written: succeeds(() => fs.writeFileSync(targets.runtime + '/written', '')),
  interfaces: Object.keys(require('node:os').networkInterfaces()),
  connected,
  privileges: Object.fromEntries(
    lines('/proc/self/status').filter((line) => /^(Cap|NoNewPrivs)/.test(line)).map((line) => line.split(':\\t'))),
})) && process.exit();

require('node:child_process')
  .spawn('bash', ['-c', ${JSON.stringify(HEARTBEAT)}, targets.heartbeat], { detached: true, stdio: 'ignore' })
  .on('error', () => {});
require('node:net').connect({ host: '127.0.0.1', port: targets.port, timeout: 2000 })
  .on('connect', () => report(true)).on('error', () => report(false)).on('timeout', () => report(false));
`;
