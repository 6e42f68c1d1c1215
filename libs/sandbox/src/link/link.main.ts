// The first process of a sandbox. It exits when its stdio closes, and everything inside ends with it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { constants, performServerHandshake, type ServerHttp2Stream } from 'node:http2';
import { createServer, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { PassThrough } from 'node:stream';
import { json } from 'node:stream/consumers';
import { MODEL_PORT } from '../layout.js';
import type { Command, FileRequest } from '../sandbox.js';
import { accessFile } from './file-access.js';
import { quiet, route, sessionOptions, transportOver, widenWindow } from './protocol.js';

const MAX_OPEN_SOCKETS = 256;

const pipes = new Map<string, ServerHttp2Stream>();
const waitingSockets: Socket[] = [];
const waitingAccepts: ServerHttp2Stream[] = [];

function pairConnections(): void {
  while (waitingSockets.length > 0 && waitingAccepts.length > 0) {
    const socket = waitingSockets.shift()!;
    if (socket.destroyed) continue;
    const stream = waitingAccepts.shift()!;
    stream.respond();
    socket.pipe(stream).pipe(socket);
    socket.on('close', () => stream.close(stream.writableEnded ? undefined : constants.NGHTTP2_CANCEL));
    stream.on('close', () => socket.destroySoon());
  }
}

function takePipe(key: string): ServerHttp2Stream {
  const stream = pipes.get(key)!;
  pipes.delete(key);
  return stream;
}

function writeFiles(files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { recursive: true, force: true });
    writeFileSync(path, content, { flag: 'wx' });
  }
}

async function run(control: ServerHttp2Stream, stdio: ServerHttp2Stream, stderr: ServerHttp2Stream): Promise<void> {
  try {
    const { argv, cwd, env, files = {} } = (await json(control.pipe(new PassThrough()))) as Command;
    writeFiles(files);
    // In a group of its own, a command's `kill 0` does not reach the link.
    const child = spawn(argv[0]!, argv.slice(1), { cwd, env: { ...process.env, ...env }, detached: true });
    await once(child, 'spawn');
    control.respond();
    stdio.pipe(quiet(child.stdin));
    child.stdout.pipe(stdio);
    child.stderr.pipe(stderr);
    child.on('exit', (code) => control.end(String(code ?? '')));
    child.on('close', () => stdio.unpipe().resume());
  } catch (error) {
    control.respond({ ':status': 500 });
    control.end((error as Error).message);
    stdio.resume().end();
    stderr.end();
  }
}

async function serveFile(stream: ServerHttp2Stream): Promise<void> {
  const [status, body] = await json(stream.pipe(new PassThrough()))
    .then((request) => accessFile(request as FileRequest))
    .then(
      (result) => [200, result] as const,
      (error: Error) => [500, error.message] as const,
    );
  if (stream.destroyed) return;
  stream.respond({ ':status': status });
  stream.end(body?.length ? body : undefined);
}

const listener = createServer({ noDelay: true }, (socket) => {
  waitingSockets.push(quiet(socket));
  pairConnections();
});
listener.maxConnections = MAX_OPEN_SOCKETS;
await once(listener.listen(MODEL_PORT, '127.0.0.1'), 'listening');

const session = performServerHandshake(transportOver(process.stdin, process.stdout), sessionOptions);
widenWindow(session);
session.on('close', () => process.exit(0));
process.stdin.on('end', () => process.exit(0));
session.on('stream', (stream, headers) => {
  const id = String(headers.process);
  quiet(stream);
  if (headers[':path'] === route.accept) {
    waitingAccepts.push(stream);
    pairConnections();
  } else if (headers[':path'] === route.spawn) {
    void run(stream, takePipe(route.stdio + id), takePipe(route.stderr + id));
  } else if (headers[':path'] === route.file) {
    void serveFile(stream);
  } else {
    stream.respond();
    pipes.set(headers[':path'] + id, stream);
  }
});
// An agent that tidies up with `pkill node` must not end its own sandbox.
process.title = 'harness-link';
