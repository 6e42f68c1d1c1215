import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { runtimeMount, startAgent, type AgentOptions } from '@harness/agents';
import { createLog, loadSettings } from '@harness/platform';
import { findRuntime, prepareRuntime, wireAlias } from '@harness/runtimes';
import { createExecutor, SANDBOX_HOME, type Sandbox } from '@harness/sandbox';
import { recordingHost } from './agent-host.js';
import { startScriptedModel, steps, type Script, type ScriptedModel } from './scripted-model/index.js';

export const cwd = '/home/someone/project';

/** A driver with its real agent in a real sandbox, straight on a scripted model. Each test gets new folders. */
export function driverRig(id: string) {
  const runtime = findRuntime(id);
  let directory: string;
  const rig = {
    /** Holds `draft` and `home`. */
    root: '',
    script: steps() as Script,
    model: undefined as unknown as ScriptedModel,
    sandbox: undefined as unknown as Sandbox,
    /** Ends the sandbox before it, as an idle stop does. */
    async start(options: Partial<AgentOptions> = {}) {
      await rig.sandbox?.stop();
      const relay = createServer((incoming, response) => {
        const key =
          runtime.wire === 'openai' ? { authorization: `Bearer ${rig.model.key}` } : { 'x-api-key': rig.model.key };
        const sent = { method: incoming.method, headers: { ...incoming.headers, ...key } };
        const outgoing = request(rig.model.url + incoming.url, sent, (reply) => {
          pipeline(reply, response.writeHead(reply.statusCode!, reply.headers), () => {});
        });
        pipeline(incoming, outgoing, () => {});
        response.on('close', () => outgoing.destroy());
      });
      rig.sandbox = await createExecutor(loadSettings({ HARNESS_HOME: rig.root })).start({
        id: randomUUID(),
        mounts: [
          { source: join(rig.root, 'draft'), target: cwd, writable: true },
          { source: join(rig.root, 'home'), target: SANDBOX_HOME, writable: true },
          runtimeMount(directory),
        ],
        onConnection: (connection) => relay.emit('connection', connection),
      });
      return startAgent({
        runtime,
        sandbox: rig.sandbox,
        cwd,
        model: wireAlias(runtime, 'anthropic/claude-sonnet-4-6'),
        profile: { name: 'builder', instructions: 'Work like a beaver.', tools: ['read', 'edit', 'command'] },
        host: recordingHost(),
        log: createLog('agent', 'error'),
        ...options,
      });
    },
  };

  beforeAll(async () => {
    ({ directory } = await prepareRuntime(runtime, { root: loadSettings().runtime_root }));
  }, 600_000);
  beforeEach(async () => {
    rig.root = mkdtempSync(join(tmpdir(), 'harness-driver-'));
    for (const name of ['draft', 'home']) mkdirSync(join(rig.root, name));
    rig.model = await startScriptedModel({ script: (asked) => rig.script(asked) });
  });
  afterEach(async () => {
    await rig.sandbox.stop();
    await rig.model.close();
    rmSync(rig.root, { recursive: true });
    expect(rig.model.refusals).toEqual([]);
    expect(rig.model.requests.filter(({ side }) => side)).toEqual([]);
  });
  return rig;
}
