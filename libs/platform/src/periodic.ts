import type { Log } from './log.js';

/** Runs `job` now, and again `pause_ms` after each time that it ends. A failure is logged. Returns how to stop it. */
export function periodically(name: string, pause_ms: number, log: Log, job: () => Promise<void>): () => void {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const run = (): void => {
    void job()
      .catch((err: unknown) => log.warn({ err }, `${name} failed`))
      .then(() => {
        if (!stopped) timer = setTimeout(run, pause_ms).unref();
      });
  };
  run();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
