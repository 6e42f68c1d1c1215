import { text } from 'node:stream/consumers';
import { SANDBOX_PERSONAL, type Sandbox } from '@harness/sandbox';

const MAX_FILE_BYTES = 40_000;
const MAX_FILES = 500;
const TIMEOUT_SECONDS = 20;

export interface GuidanceFile {
  kind: 'instructions' | 'skill' | 'command';
  path: string;
  text: string;
}

/**
 * Prints a kind, a path and a text for each file, each ended by a NUL: the user's own first, then the project's from its
 * outermost folder in. A link counts only if it leads to a file of its own type, since no approval covers this read.
 */
const SCRIPT = `
  shopt -s nullglob globstar; LC_ALL=C; count=0; folders=(); folder=$PWD
  while [ -n "$folder" ]; do folders=("$folder" "\${folders[@]}"); folder=\${folder%/*}; done
  emit() {
    for file in "\${@:2}"; do
      [ -f "$file" ] && [ -r "$file" ] || continue
      [ -L "$file" ] && [[ $(realpath "$file") != *.\${file##*.} ]] && continue
      (( count++ < ${MAX_FILES} )) || return
      IFS= read -r -d '' -n ${MAX_FILE_BYTES + 1} content < "$file"
      printf '%s\\0' "$1" "$file" "$content"
    done
  }
  folders=(${SANDBOX_PERSONAL}/* "\${folders[@]}")
  for at in "\${folders[@]}"; do emit instructions "$at"/{AGENTS,CLAUDE,.claude/CLAUDE,GEMINI}.md; done
  for at in "\${folders[@]}"; do
    emit skill "$at"/.{agents,claude,codex,gemini}/skills/*/SKILL.md
    emit command "$at"/.{claude/commands,codex/prompts}/**/*.md "$at"/.gemini/commands/**/*.toml
  done`;

/** The files that guide an agent at `cwd`. They are read inside the sandbox, because the host never trusts a draft. */
export async function readGuidanceFiles(sandbox: Sandbox, cwd: string): Promise<GuidanceFile[]> {
  const argv = ['timeout', String(TIMEOUT_SECONDS), 'bash', '--norc', '-c', SCRIPT];
  const { stdin, stdout, stderr } = await sandbox.spawn({ argv, cwd, env: {} });
  stdin.end();
  stderr.resume();
  const records = (await text(stdout)).matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g);
  return Array.from(records, ([, kind, path = '', content = '']) => ({
    kind: kind as GuidanceFile['kind'],
    path,
    text: Buffer.byteLength(content) > MAX_FILE_BYTES ? `${content}\n[Cut short. Read the rest in ${path}.]` : content,
  }));
}
