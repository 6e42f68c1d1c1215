import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { HarnessError, isCredentialPath, PERSONAL_LIMITS, personalPath, type PersonalSource } from '@harness/contracts';

const MAX_FILE_BYTES = 2e6;
const MAX_VISITS = 10 * PERSONAL_LIMITS.files;

export interface Found {
  files: { from: string; path: string; content: Buffer; executable: boolean }[];
  left_out: { from: string; reason: string }[];
}

/** Where each agent keeps them, by the path that they get in the host. */
function placesOf(source: PersonalSource, env: NodeJS.ProcessEnv): Record<string, string> {
  if (source === 'claude-code') {
    const home = env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
    return {
      'CLAUDE.md': join(home, 'CLAUDE.md'),
      '.claude/skills': join(home, 'skills'),
      '.claude/commands': join(home, 'commands'),
    };
  }
  const home = env.CODEX_HOME || join(homedir(), '.codex');
  return {
    'AGENTS.md': join(home, 'AGENTS.md'),
    '.codex/skills': join(home, 'skills'),
    '.codex/prompts': join(home, 'prompts'),
    '.agents/skills': join(homedir(), '.agents/skills'),
  };
}

/** Links are followed, since people keep these files with their dotfiles, but not to a file of another kind. */
function reasonToLeaveOut(path: string, real: string, bytes: number): string | undefined {
  if (isCredentialPath(path) || isCredentialPath(real)) return 'it may hold credentials';
  if (extname(real) !== extname(path) || basename(real).startsWith('.')) return 'it links to another kind of file';
  if (!personalPath.safeParse(path).success) return 'it is no part of a skill or a command, or its path is too long';
  return bytes > MAX_FILE_BYTES ? `it is over ${MAX_FILE_BYTES / 1e6} MB` : undefined;
}

/** Reads a user's own instructions, skills and commands, and nothing else of that agent's. */
export async function collect(source: PersonalSource, env: NodeJS.ProcessEnv): Promise<Found> {
  const found: Found = { files: [], left_out: [] };
  let visits = 0;
  let bytes = 0;

  async function visit(path: string, from: string, above: string[]): Promise<void> {
    const status = await stat(from).catch(() => undefined);
    if (!status) return above.length > 0 ? void found.left_out.push({ from, reason: 'it cannot be read' }) : undefined;
    const real = await realpath(from);
    if (status.isDirectory() && !above.includes(real)) {
      for (const name of (await readdir(from)).toSorted()) {
        if (name.startsWith('.') || name === 'node_modules')
          found.left_out.push({ from: join(from, name), reason: 'it is hidden or installed' });
        else await visit(`${path}/${name}`, join(from, name), [...above, real]);
      }
      return;
    }
    const reason = status.isFile() ? reasonToLeaveOut(path, real, status.size) : 'it is not a file';
    if (reason) found.left_out.push({ from, reason });
    else found.files.push({ from, path, content: await readFile(from), executable: (status.mode & 0o100) !== 0 });
    bytes += reason ? 0 : status.size;
    if (++visits > MAX_VISITS || found.files.length > PERSONAL_LIMITS.files || bytes > PERSONAL_LIMITS.bytes) {
      const limit = `${PERSONAL_LIMITS.files} files and ${PERSONAL_LIMITS.bytes / 1e6} MB`;
      throw new HarnessError(
        'too_large',
        `An import holds at most ${limit}, and passed that at ${from}. Move a large skill away.`,
      );
    }
  }

  for (const [path, from] of Object.entries(placesOf(source, env))) await visit(path, from, []);
  return found;
}
