import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';

/** Runs one prompt on an ACP agent with no sandbox and no record, and gives the time from its launch to its answer. */
export async function promptBare(script: string, cwd: string, env: NodeJS.ProcessEnv, text: string): Promise<number> {
  const start = performance.now();
  const child = spawn(process.execPath, [script], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'], detached: true });
  const stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>);
  const { agent } = client({ name: 'bench' })
    .onNotification('session/update', () => {})
    .connect(stream);
  try {
    await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
    const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] });
    await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    return performance.now() - start;
  } finally {
    process.kill(-child.pid!, 'SIGKILL');
    await once(child, 'exit');
  }
}
