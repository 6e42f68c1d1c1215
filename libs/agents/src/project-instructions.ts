import type { Sandbox } from '@harness/sandbox';

const MAX_FILE_BYTES = 40_000;
const MAX_TOTAL_CHARS = 120_000;

/** Outermost folder first. A link counts only if it leads to Markdown, since no approval covers this read. */
const SCRIPT = `
  names=("$@"); files=(); declare -A seen; folder=$PWD
  while [ -n "$folder" ]; do
    here=()
    for name in "\${names[@]}"; do
      [ -f "$folder/$name" ] && file=$(realpath "$folder/$name") && [[ $file == *.md && -z \${seen[$file]} ]] || continue
      seen[$file]=1; here+=("$file")
    done
    files=("\${here[@]}" "\${files[@]}"); folder=\${folder%/*}
  done
  [ \${#files[@]} = 0 ] || exec timeout 10 head -v -c ${MAX_FILE_BYTES} "\${files[@]}" 2>/dev/null`;

/**
 * The text of the named files in `cwd` and the folders above it, read inside the sandbox.
 * An agent that is told to ignore a project's settings ignores these too, so the host passes them on.
 */
export async function readProjectInstructions(sandbox: Sandbox, cwd: string, names: string[]): Promise<string> {
  const { stdin, stdout } = await sandbox.spawn({
    argv: ['bash', '--norc', '-c', SCRIPT, 'bash', ...names],
    cwd,
    env: {},
  });
  stdin.end();
  let text = '';
  for await (const chunk of stdout.setEncoding('utf8')) text = (text + String(chunk)).slice(0, MAX_TOTAL_CHARS);
  return text && `# The project's own instructions\n\nFollow these. Read any file that they name with @.\n\n${text}`;
}
