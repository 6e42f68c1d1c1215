import type { ServerResponse } from 'node:http';

/** Aborts if the caller goes away before the response has been sent whole. */
export function callerGone(response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  response.once('close', () => response.writableFinished || gone.abort());
  return gone.signal;
}
