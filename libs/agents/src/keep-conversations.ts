import { SANDBOX_HOME } from '@harness/sandbox';

const SCRIPT = 'mkdir -p "${1%/*}" "$2" && ln -sfn "$2" "$1" && shift 2 && exec "$@"';

/**
 * An agent's configuration is new in each sandbox, so that no run can leave settings for the next. This makes `argv`
 * first link the one folder that must last, its conversations, to a folder in the session's home.
 */
export function keepingConversations(argv: string[], folder: string, inHome: string): string[] {
  return ['sh', '-c', SCRIPT, 'sh', folder, `${SANDBOX_HOME}/${inHome}`, ...argv];
}
