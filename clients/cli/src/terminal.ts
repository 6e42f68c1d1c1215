/** Whether a person is there to ask. Piping one of the two outputs does not send them away. */
export function atTerminal(): boolean {
  return Boolean(process.stdin.isTTY && (process.stdout.isTTY || process.stderr.isTTY));
}

/** Where a question goes, so that it is seen even when the results are piped. */
export function screen(): NodeJS.WriteStream {
  return process.stderr.isTTY ? process.stderr : process.stdout;
}
