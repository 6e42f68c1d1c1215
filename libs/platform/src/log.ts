import { pino, type Logger } from 'pino';

export type Log = Logger;

/** JSON lines on standard error, which leaves standard output to a command's own result. */
export function createLog(name: string, level = 'info'): Log {
  return pino({ name, level, base: {}, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}
