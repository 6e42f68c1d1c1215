import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TestHost } from '../support/host.js';
import { connectMcp } from '../support/mcp-client.js';
import { promptBare } from './bare-agent.js';
import { figure, inRounds, median, peerPath, timed, type Figure } from './figures.js';
import { LIGHT_AGENT, lightAgentRegistry } from './light-agent.js';

const FILES = 200;

interface Bench {
  host: TestHost;
  folder: string;
  /** For a program that runs outside the host. */
  env: NodeJS.ProcessEnv;
  /** Calls `run_task` over MCP, gives the time to its answer, and leaves nothing warm. */
  runTask: (task: string, agent?: string) => Promise<number>;
}

async function onHost(variables: Record<string, string>, measure: (bench: Bench) => Promise<Figure>): Promise<Figure> {
  const host = await TestHost.start(variables);
  try {
    const files = Array.from({ length: FILES }, (_each, n) => [
      `src/${n % 10}/${n}.ts`,
      `export const n = ${n};\n`.repeat(100),
    ]);
    const folder = host.repository(Object.fromEntries(files));
    const mcp = await connectMcp(host.url, host.ownerToken);
    const runTask = async (task: string, agent?: string): Promise<number> => {
      const start = performance.now();
      const { session, answer, error } = await mcp.call('run_task', { task, folder, agent });
      const took_ms = performance.now() - start;
      if (answer !== 'Done.') throw new Error(`The task gave no answer: ${error?.message}`);
      await mcp.call('stop_session', { session });
      return took_ms;
    };
    const env = { PATH: process.env.PATH, HOME: host.scratch };
    return await measure({ host, folder, env, runTask }).finally(() => mcp.client.close());
  } finally {
    await host.stop();
  }
}

async function overBareAgent({ folder, env, runTask }: Bench): Promise<Figure> {
  const acpx = [
    peerPath('acpx/dist/cli.js'),
    '--agent',
    `${process.execPath} ${LIGHT_AGENT}`,
    '--format',
    'quiet',
    'exec',
    'Go.',
  ];
  const { bare, ours, peer } = await inRounds(
    { warm_up: 2, rounds: 15 },
    {
      bare: () => promptBare(LIGHT_AGENT, folder, env, 'Go.'),
      ours: () => runTask('Go.', 'light'),
      peer: () => timed(() => promisify(execFile)(process.execPath, acpx, { cwd: folder, env })),
    },
  );
  const name = "run_task to answer, less the bare agent's own time, nothing warm";
  return figure(name, 'ms', median(ours) - median(bare), median(peer) - median(bare), 'acpx 0.19.1 exec');
}

async function toFirstModelRequest({ host, folder, env, runTask }: Bench): Promise<Figure> {
  const [{ directory }] = (await host.json('prepare', 'claude-acp')).runtimes;
  const adapter = join(directory, 'node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js');
  const provider = {
    ANTHROPIC_BASE_URL: host.model.url,
    ANTHROPIC_API_KEY: host.model.key,
    ANTHROPIC_MODEL: 'claude-sonnet-4-6',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const untilRequest = (run: (task: string) => Promise<unknown>) => async (): Promise<number> => {
    let arrived: number | undefined;
    const task = host.prompt(({ side }) => {
      if (!side) arrived ??= performance.now();
      return { text: 'Done.' };
    });
    const start = performance.now();
    await run(task);
    if (arrived === undefined) throw new Error('The model got no request.');
    return arrived - start;
  };
  const { ours, bare } = await inRounds(
    { warm_up: 1, rounds: 9 },
    {
      ours: untilRequest(runTask),
      bare: untilRequest((task) => promptBare(adapter, folder, { ...env, ...provider }, task)),
    },
  );
  const name = 'run_task to the first model request, claude-acp, nothing warm';
  return figure(name, 'ms', median(ours), median(bare), 'The same agent, launched bare');
}

export async function taskStart(): Promise<Figure[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'harness-bench-'));
  try {
    const light = { HARNESS_REGISTRY: lightAgentRegistry(scratch), HARNESS_RUNTIME_ROOT: join(scratch, 'runtimes') };
    return [await onHost(light, overBareAgent), await onHost({}, toFirstModelRequest)];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
