import { errorStatus, HarnessError } from '@harness/contracts';
import pRetry from 'p-retry';
import type { Transport } from './transport.js';

const BACKOFF = { retries: Infinity, minTimeout: 100, maxTimeout: 2000 };
const MAX_OUTAGE_MS = 120_000;

export interface WatchOptions<Frame> {
  /** What it throws ends the watch, and is thrown by it. */
  onFrame: (frame: Frame) => void;
  /** Told when the stream is lost and when it is back. */
  onConnection?: (connected: boolean) => void;
  /** Ends the watch, which then resolves. */
  signal: AbortSignal;
  /** How long to go on reconnecting before failing with `unavailable`. Default: two minutes. */
  maxOutageMs?: number;
}

export interface Stream {
  /** Asked again for each connection, so that it can carry a cursor. */
  path(): string;
  /** A plain read that is refused whenever the stream is. A browser cannot see why an upgrade failed. */
  probe(): Promise<unknown>;
}

/** Delivers a stream's frames across reconnections. Rejects when the host refuses it or stays away. */
export async function watch<Frame>(transport: Transport, stream: Stream, options: WatchOptions<Frame>): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([options.signal, failed.signal]);
  let connected: boolean | undefined;

  const report = (now: boolean): void => {
    if (connected !== now && !signal.aborted) options.onConnection?.(now);
    connected = now;
  };
  const deliver = (text: string): void => {
    if (signal.aborted) return;
    try {
      report(true);
      options.onFrame(JSON.parse(text) as Frame);
    } catch (error) {
      failed.abort(error);
    }
  };
  /** Resolves when a connection that worked has ended. */
  const connect = async (): Promise<void> => {
    await transport.listen(stream.path(), deliver, signal);
    if (connected || signal.aborted) return;
    await stream.probe();
    throw new HarnessError('unavailable', 'The host does not open its stream. Let WebSockets through any proxy.');
  };
  const shouldRetry = ({ error }: { error: Error }): boolean => {
    if (!(error instanceof HarnessError) || errorStatus[error.code] < 500) return false;
    // A host that was never reached is more likely stopped than restarting.
    if (error.code === 'not_running' && connected === undefined) return false;
    report(false);
    return true;
  };

  try {
    while (!signal.aborted) {
      await pRetry(connect, { ...BACKOFF, maxRetryTime: options.maxOutageMs ?? MAX_OUTAGE_MS, signal, shouldRetry });
      report(false);
      await new Promise((resolve) => setTimeout(resolve, BACKOFF.minTimeout));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  failed.signal.throwIfAborted();
}
