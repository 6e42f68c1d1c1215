import { chmod, stat } from 'node:fs/promises';
import { SANDBOX_USER } from '../layout.js';
import type { Mount } from '../sandbox.js';
import type { EngineInfo } from './engine.js';
import { runProgram } from './run-program.js';

export interface User {
  uid: number;
  gid: number;
}

/**
 * Who a sandbox runs as, so that it and the runner can both write its draft. That is the runner's own user, unless it
 * is root. A rootless engine and Docker Desktop show the machine's user as a container's root.
 */
export function sandboxUser(own: User, info: EngineInfo, runsInContainer: boolean): User {
  if (own.uid === 0) return { uid: SANDBOX_USER.id, gid: SANDBOX_USER.id };
  const mapsToRoot = info.SecurityOptions?.includes('name=rootless') || info.OperatingSystem === 'Docker Desktop';
  return mapsToRoot && !runsInContainer ? { uid: 0, gid: 0 } : own;
}

/** For a runner that is root: gives the writable mounts to the sandbox's user, and lets it into the others. */
export async function handOver(mounts: Mount[], { uid, gid }: User): Promise<void> {
  for (const { source, writable } of mounts) {
    const status = await stat(source);
    if (status.uid === uid) continue;
    // `-R` follows no link, and changes the top last, so a run that was cut short is done again.
    if (writable) await runProgram('chown', '-R', `${uid}:${gid}`, source);
    else if (status.isDirectory() && (status.mode & 0o005) !== 0o005) await chmod(source, status.mode | 0o055);
  }
}
