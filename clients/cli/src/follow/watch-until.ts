import type { Client, Transcript } from '@harness/client';
import type { Session, SessionFrame } from '@harness/contracts';

interface Watcher {
  onFrame(frame: SessionFrame): void;
  /** Called whenever every event so far has been delivered. True ends the watch. */
  isDone(session: Session): boolean;
  onNotice(text: string): void;
  /** Ends the watch early. */
  leave?: AbortSignal;
}

/** Watches a session from its transcript's cursor. Returns its last state, if one came. */
export async function watchUntil(
  client: Client,
  id: string,
  transcript: Transcript,
  watcher: Watcher,
): Promise<Session | undefined> {
  const done = new AbortController();
  let latest: Session | undefined;
  let lost = false;
  await client.watchSession(
    { session: id, after: transcript.seq },
    {
      signal: watcher.leave ? AbortSignal.any([done.signal, watcher.leave]) : done.signal,
      onFrame(frame) {
        watcher.onFrame(frame);
        if (frame.kind !== 'session') return;
        latest = frame.session;
        if (latest.seq <= transcript.seq && watcher.isDone(latest)) done.abort();
      },
      onConnection(connected) {
        if (lost === connected) watcher.onNotice(connected ? 'Connected again.' : 'Lost the host. Reconnecting…');
        lost = !connected;
      },
    },
  );
  return latest;
}
