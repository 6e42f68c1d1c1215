import { posix } from 'node:path';

const HEREDOC = /<<-?[ \t]*(['"]?)([a-z_]\w*)\1([^\n]*)(?:[^]*?\n\t*\2(?=\n|$)|[^]*)/gi;
/** A comment, an operator, or a word with its quotes. A newline ends a command, which `shell-quote` overlooks. */
const TOKEN = /#[^\n]*|[;&|()`\n<>]|(?:[^\s;&|()`<>'"\\]+|'[^']*'|"(?:[^"\\]+|\\[^])*"?|\\.)+/g;
const SEPARATOR = /^[;&|()`\n]$/;
const REDIRECT = /^[<>]$/;
/** What may stand before a program's name. */
const PREFIX = /^(\w+=|(sudo|env|time|xargs|git|if|then|else|do|while|!|\{)$)/;
const SHELL = /^(ba|z|da)?sh$/;
const OPENS_NO_FILE = /^(echo|printf|mkdir)$/;
const PATTERN_FIRST = /^([ef]?grep|rg|ag|jq|yq|sed|g?awk)$/;
/** A flag whose value is text, a count or a name to leave out. */
const TEXT_FLAG = /^(-[ABCm]|--(message|grep|exclude|exclude-dir|ignore))$/;
const MAX_SCANNED_CHARS = 100_000;
const MAX_SHELL_DEPTH = 3;

interface SimpleCommand {
  words: string[];
  redirects: string[];
}

function split(script: string): SimpleCommand[] {
  let current: SimpleCommand = { words: [], redirects: [] };
  const commands = [current];
  let previous = '';
  const text = script.replace(HEREDOC, '$3').slice(0, MAX_SCANNED_CHARS).replaceAll('\\\n', ' ');
  for (const [token] of text.matchAll(TOKEN)) {
    if (SEPARATOR.test(token)) commands.push((current = { words: [], redirects: [] }));
    else if (!REDIRECT.test(token) && !token.startsWith('#'))
      current[REDIRECT.test(previous) ? 'redirects' : 'words'].push(token.replace(/['"\\]/g, ''));
    previous = token;
  }
  return commands;
}

function operandsOf(words: string[], depth: number): string[] {
  const start = words.findIndex((word) => !PREFIX.test(word));
  const program = posix.basename(words[start] ?? '');
  const rest = words.slice(start + 1);
  if (OPENS_NO_FILE.test(program)) return [];
  if (SHELL.test(program) && depth < MAX_SHELL_DEPTH) return rest.flatMap((word) => pathsIn(word, depth + 1));

  const kept = rest.filter(
    (word, at) => !TEXT_FLAG.test(rest[at - 1] ?? '') && !TEXT_FLAG.test(word.split('=', 1)[0]!),
  );
  const pattern = PATTERN_FIRST.test(program) ? kept.findIndex((word) => !word.startsWith('-')) : -1;
  // `--env-file=.env`, `@key.pem`, `HEAD:.env` and `.env*` each name a file too.
  return kept.filter((_, at) => at !== pattern).map((word) => word.replace(/^[^\s/]*[=@:]|\*$/g, ''));
}

/**
 * The words of a shell command that may name a file. This is a best effort: it sees what a command plainly says,
 * and nothing that it computes. The sandbox is the boundary.
 */
export function pathsIn(command: string, depth = 0): string[] {
  return split(command).flatMap(({ words, redirects }) => [...operandsOf(words, depth), ...redirects]);
}
