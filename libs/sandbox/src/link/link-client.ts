import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import { Duplex, PassThrough, type Readable, type Writable } from 'node:stream';
import { HarnessError } from '@harness/contracts';
import readBody from 'raw-body';
import type { Command, FileRequest, SandboxProcess } from '../sandbox.js';
import { quiet, route, sessionOptions, transportOver, widenWindow } from './protocol.js';

const MAX_CONNECTIONS = 64;
const MAX_REPLY_CHARS = 2000;
const MAX_FILE_REPLY_BYTES = 16 * 2 ** 20;
const FILE_TIMEOUT_MS = 30_000;
const SPAWN_TIMEOUT_MS = 30_000;

/** The host's end of the link, for any executor. What is on the other end is not trusted. */
export class LinkClient {
  /** True once the link answers, or false if it closes first. */
  readonly ready: Promise<boolean>;
  readonly closed: Promise<void>;
  private readonly session: ClientHttp2Session;
  private processes = 0;
  private connections = 0;
  private accepting = false;

  constructor(
    input: Readable,
    output: Writable,
    private readonly onConnection: (connection: Duplex) => void,
  ) {
    const transport = transportOver(input, output);
    this.session = connect('http://link', { ...sessionOptions, createConnection: () => transport });
    this.session.on('error', () => undefined).on('connect', widenWindow);
    this.closed = new Promise((resolve) => this.session.once('close', resolve));
    this.ready = new Promise((resolve) => {
      this.session.once('remoteSettings', () => resolve(true)).once('close', () => resolve(false));
    });
    this.accept();
  }

  async spawn(command: Command): Promise<SandboxProcess> {
    const failure = (cause: string): HarnessError =>
      new HarnessError('sandbox_failed', `Could not start ${command.argv[0]} in ${command.cwd}: ${cause}.`);
    if (!this.open) throw failure('the sandbox has ended');

    const process = String(this.processes++);
    const stdio = this.request(route.stdio, process);
    const outputs = { stdout: outputOf(stdio), stderr: outputOf(this.request(route.stderr, process).end()) };
    const control = this.request(route.spawn, process).end(JSON.stringify(command));
    const reply = replyOf(control);
    const timer = setTimeout(() => this.session.destroy(), SPAWN_TIMEOUT_MS);
    const status = await new Promise((resolve) => {
      control.once('response', (headers) => resolve(headers[':status'])).once('close', resolve);
    });
    clearTimeout(timer);
    if (status !== 200) {
      stdio.end();
      throw failure((await reply) || 'the sandbox has ended');
    }
    const exited = reply.then((code) => (/^\d+$/.test(code) ? Number(code) : null));
    const stdin = quiet(new PassThrough());
    stdin.pipe(stdio);
    void exited.then(() => {
      stdin.unpipe().resume();
      stdio.end();
    });
    return { stdin, ...outputs, exited };
  }

  async file(request: FileRequest): Promise<Buffer> {
    const unanswered = (): HarnessError => new HarnessError('sandbox_failed', 'The sandbox did not answer for a file.');
    if (!this.open) throw unanswered();
    const stream = this.request(route.file).end(JSON.stringify(request));
    const timer = setTimeout(() => stream.destroy(), FILE_TIMEOUT_MS);
    let status: number | undefined;
    stream.once('response', (headers) => (status = headers[':status']));
    const body = await readBody(outputOf(stream), { limit: MAX_FILE_REPLY_BYTES }).catch(() => undefined);
    const whole = stream.readableEnded && !stream.rstCode;
    clearTimeout(timer);
    if (!whole) stream.destroy();
    if (!body || !whole || status === undefined) throw unanswered();
    if (status === 200) return body;
    throw new HarnessError('invalid_input', body.toString().slice(0, MAX_REPLY_CHARS));
  }

  private get open(): boolean {
    return !this.session.closed && !this.session.destroyed;
  }

  private request(path: string, process?: string): ClientHttp2Stream {
    return quiet(this.session.request({ ':method': 'POST', ':path': path, process }));
  }

  /** Keeps one stream open for the next connection, while there is room for it. */
  private accept(): void {
    if (this.accepting || this.connections >= MAX_CONNECTIONS || !this.open) return;
    this.accepting = true;
    const stream = this.request(route.accept);
    stream.once('response', () => {
      this.accepting = false;
      this.connections++;
      stream.once('close', () => {
        this.connections--;
        this.accept();
      });
      this.accept();
      this.onConnection(connectionOf(stream));
    });
  }
}

/**
 * No caller gets an HTTP/2 stream itself. When a batch of writes ends in an empty one, as `node:http` makes them,
 * Node frees the batch before it is sent, and the peer receives whatever is in that memory.
 */
function connectionOf(stream: ClientHttp2Stream): Duplex {
  const connection = new Duplex({
    read: () => stream.resume(),
    writev(batch, done) {
      const bytes = Buffer.concat(batch.map(({ chunk }) => chunk as Buffer));
      if (bytes.length === 0) done();
      else stream.write(bytes, () => done());
    },
    final: (done) => stream.end(() => done()),
    destroy(error, done) {
      stream.close(connection.writableFinished ? constants.NGHTTP2_NO_ERROR : constants.NGHTTP2_CANCEL);
      stream.resume();
      done(error);
    },
  });
  stream.on('data', (chunk: Buffer) => connection.destroyed || connection.push(chunk) || stream.pause());
  stream.once('end', () => connection.push(null)).once('close', () => connection.destroy());
  // A write that was under way when the peer closed never finishes, and Node would wait for it before `close`.
  stream.once('end', () => stream.closed && stream.destroy());
  return connection;
}

function outputOf(stream: ClientHttp2Stream): Readable {
  const output = stream.pipe(new PassThrough());
  stream.once('close', () => output.end());
  return output;
}

function replyOf(stream: ClientHttp2Stream): Promise<string> {
  let reply = '';
  stream.setEncoding('utf8').on('data', (text: string) => (reply = (reply + text).slice(0, MAX_REPLY_CHARS)));
  return new Promise((resolve) => stream.once('close', () => resolve(reply)));
}
