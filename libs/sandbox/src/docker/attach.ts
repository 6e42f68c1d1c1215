import type { Socket } from 'node:net';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { promisify } from 'node:util';
import type { Container } from 'dockerode';
import { quiet } from '../link/protocol.js';
import { bounded } from './engine.js';

export interface Attachment {
  /** Destroying it closes the connection. */
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
}

/** Must come before the start: only then does the container's input close with this connection. */
export async function attach({ id, modem }: Container): Promise<Attachment> {
  // `Container.attach` also sends its options as a body, which an engine can pass on to the container's input.
  const request = {
    path: `/containers/${id}/attach?`,
    method: 'POST',
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    hijack: true,
    isStream: true,
    statusCodes: {},
    ...bounded(),
  };
  const socket = quiet((await promisify(modem.dial.bind(modem))(request)) as Socket);
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  modem.demuxStream(socket, stdout, stderr);
  socket.once('end', () => socket.destroy());
  socket.once('close', () => [stdout, stderr].forEach((output) => output.end()));
  return { stdin: socket, stdout, stderr };
}
