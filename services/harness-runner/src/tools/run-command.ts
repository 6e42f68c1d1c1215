import type { Readable } from 'node:stream';
import { HarnessError } from '@harness/contracts';
import { newId } from '@harness/platform';
import type { Sandbox } from '@harness/sandbox';

const KEPT_CHARS = 500_000;
const KILLED = 137;

/**
 * Runs the command in a process group of its own, whose id it prints first. Each output gets a mark when the command
 * has exited, because a server that it left in the background keeps them open.
 */
const SCRIPT = `exec 3<&0 4>&2 2>/dev/null; set -m
  { echo "$BASHPID"; exec bash -c "$1" <&3 2>&4 3<&- 4>&-; } & wait $!
  code=$?; printf %s "$2"; printf %s "$2" >&4; exit $code`;

export interface CommandRequest {
  command: string;
  stdin: string;
  timeout_ms: number;
  signal: AbortSignal;
}

export interface CommandResult {
  exit_code: number;
  stdout: string;
  stderr: string;
  timed_out?: boolean;
  truncated?: boolean;
}

/** Reads up to the mark, keeping the start and the end, and then lets the rest drain. */
function readUntil(
  output: Readable,
  mark: string,
  onText?: (start: string) => void,
): Promise<{ text: string; cut: boolean }> {
  let [text, cut] = ['', false];
  return new Promise((resolve) => {
    const onData = (piece: string): void => {
      const from = Math.max(0, text.length - mark.length);
      const end = (text += piece).indexOf(mark, from);
      onText?.(text);
      if (end >= 0) text = text.slice(0, end);
      if (text.length > 2 * KEPT_CHARS) [text, cut] = [text.slice(0, KEPT_CHARS) + text.slice(-KEPT_CHARS), true];
      if (end < 0) return;
      output.off('data', onData).resume();
      resolve({ text, cut });
    };
    output
      .setEncoding('utf8')
      .on('data', onData)
      .once('end', () => resolve({ text, cut }));
  });
}

/** A timeout or an abort kills the command with all that it started in its group. */
export async function runCommand(
  sandbox: Pick<Sandbox, 'spawn'>,
  cwd: string,
  request: CommandRequest,
): Promise<CommandResult> {
  const { command, signal } = request;
  const mark = `<end ${newId()}>`;
  signal.throwIfAborted();
  const argv = ['bash', '--norc', '-c', SCRIPT, 'bash', command, mark];
  const { stdin, stdout, stderr, exited } = await sandbox.spawn({ argv, cwd, env: {} });
  stdin.end(request.stdin);

  let found = (_group: string): void => {};
  const group = new Promise<string>((resolve) => (found = resolve));
  const outputs = Promise.all([
    readUntil(stdout, mark, (start) => /^\d+\n/.test(start) && found(String(parseInt(start)))),
    readUntil(stderr, mark),
  ]);
  let timed_out = false;
  const kill = (): void => {
    group
      .then((id) =>
        sandbox.spawn({ argv: ['bash', '--norc', '-c', 'kill -KILL -- "-$0" 2>&-', id], cwd: '/', env: {} }),
      )
      .then((killer) => [killer.stdin.end(), killer.stdout.resume(), killer.stderr.resume()])
      .catch(() => {});
  };
  const timer = setTimeout(() => {
    timed_out = true;
    kill();
  }, request.timeout_ms);
  signal.addEventListener('abort', kill);
  if (signal.aborted) kill();
  const exit_code = await exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', kill);
  if (exit_code === null) {
    kill();
    throw new HarnessError('sandbox_failed', 'The shell was killed before the command had ended.');
  }

  const [out, err] = await outputs;
  return {
    exit_code,
    stdout: out.text.slice(out.text.indexOf('\n') + 1),
    stderr: err.text,
    ...(timed_out && exit_code === KILLED ? { timed_out } : {}),
    ...((out.cut || err.cut) && { truncated: true }),
  };
}
