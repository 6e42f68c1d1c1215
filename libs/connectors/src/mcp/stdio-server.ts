import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { messageOf } from '@harness/contracts';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { CONNECTOR_LIMITS, type McpSource } from '../definition.js';

const GRACE_MS = 1000;
const KEPT_STDERR_CHARS = 20_000;

/**
 * Descriptor 3 is a pipe that only this process holds open. When it closes, on purpose or by any kind of death, a
 * watcher kills the server's whole process group, which takes in what a launcher such as npx has started.
 */
const LIFELINE = '(read _ <&3; kill -KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-';

export interface Channel {
  transport: Transport;
  /** What the server left behind to explain a failure. */
  lastWords(): string;
  /** Resolves once nothing of the server's session is left. */
  end(): Promise<void>;
}

/** Starts a server with its own variables, and of this process's only those such as PATH and HOME. */
export async function startStdioServer({ command, args, env, cwd }: McpSource & { kind: 'stdio' }): Promise<Channel> {
  const child = spawn('/bin/sh', ['-c', LIFELINE, 'connector', command, ...args], {
    cwd,
    env: { ...getDefaultEnvironment(), ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  await once(child, 'spawn').catch((error: unknown) => {
    throw new Error(`It cannot start in the folder ${cwd}: ${messageOf(error)}.`);
  });
  const [stdin, stdout, stderr, lifeline] = child.stdio as unknown as [Writable, Readable, Readable, Readable];
  let said = '';
  stderr.setEncoding('utf8').on('data', (text: string) => (said = (said + text).slice(-KEPT_STDERR_CHARS)));
  for (const pipe of [stdin, lifeline]) pipe.on('error', () => {});

  // Despite its name, this transport is just JSON lines over any two streams.
  const transport = new StdioServerTransport(stdout, stdin, { maxBufferSize: CONNECTOR_LIMITS.result_bytes });
  const exited = new Promise((resolve) => child.once('exit', resolve)).then(() => lifeline.destroy());
  child.once('close', () => void transport.close());
  return {
    transport,
    lastWords: () => said.trim(),
    async end() {
      stdin.end();
      stdout.resume();
      const deadline = setTimeout(() => lifeline.destroy(), GRACE_MS);
      await exited;
      clearTimeout(deadline);
    },
  };
}
