import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

export function procFile(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** A command that waits for days, and that can be found among the machine's processes whatever sandbox it is in. */
export function longCommand(): { command: string; isRunning(): boolean } {
  const seconds = randomInt(1e6, 1e9);
  return {
    command: `/bin/sleep ${seconds}`,
    isRunning: () => readdirSync('/proc').some((pid) => procFile(pid, 'cmdline') === `/bin/sleep\0${seconds}\0`),
  };
}

/** A process that has ended and that nobody has reaped has no command line. */
export function isGone(pid: number): boolean {
  return procFile(pid, 'cmdline') === '';
}

/** The environment of a process that a test's host started. */
export function variablesOf(pid: number): Record<string, string> {
  const pairs = procFile(pid, 'environ').split('\0').filter(Boolean);
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
}
