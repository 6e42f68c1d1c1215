import type { Http2Session, Http2Stream, SessionOptions } from 'node:http2';
import { Duplex, type Readable, type Writable } from 'node:stream';

/**
 * The link is an HTTP/2 server on its own stdio. Only the host opens streams, so the host sets every bound.
 *
 * - `accept` is answered when something connects to the model port, and then carries that connection.
 * - `stdio` and `stderr` carry the pipes of the `spawn` that follows them with the same `process` header.
 * - `spawn` carries a command as JSON. Its answer says whether it started, and its body is the exit code or the error.
 * - `file` carries a request as JSON. Its answer says whether it worked, and its body is the result or the error.
 */
export const route = { accept: '/accept', stdio: '/stdio', stderr: '/stderr', spawn: '/spawn', file: '/file' } as const;

const STREAM_WINDOW_BYTES = 2 ** 20;
/** More than all streams' windows together, so that one unread stream holds up no other. */
const SESSION_WINDOW_BYTES = 2 ** 30;
const MAX_UNSENT_BYTES = 128 * 2 ** 20;

export const sessionOptions: SessionOptions = {
  maxSessionMemory: 512,
  settings: { initialWindowSize: STREAM_WINDOW_BYTES, maxFrameSize: 2 ** 18, enablePush: false },
};

export function widenWindow(session: Http2Session): void {
  session.setLocalWindowSize(SESSION_WINDOW_BYTES);
}

/**
 * Joins two pipes into a transport. Node's HTTP/2 stops reading while a write is unfinished, which deadlocks two busy
 * peers, so a write counts as finished once it is queued. The flow-control windows bound that queue.
 */
export function transportOver(input: Readable, output: Writable): Duplex {
  const transport = new Duplex({
    read: () => input.resume(),
    write(chunk: Buffer, _encoding, done) {
      if (output.writableLength > MAX_UNSENT_BYTES) return done(new Error('The other end of the link does not read.'));
      output.write(chunk);
      done();
    },
  });
  const close = (): void => void transport.destroy();
  input.on('data', (chunk: Buffer) => transport.push(chunk) || input.pause());
  input.on('error', close).on('close', close);
  output.on('error', close);
  return transport.on('error', close);
}

/** A stream fails only when its peer is gone, which its `close` event reports too. */
export function quiet<Stream extends Http2Stream | Readable | Writable>(stream: Stream): Stream {
  stream.on('error', () => undefined);
  return stream;
}
