import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '@harness/local-host';
import { packagePath } from '@harness/platform';
import { Agent, request } from 'undici';
import { bash } from '../support/agent-calls.js';
import { eventually } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand, variablesOf } from '../support/processes.js';
import { figure, inRounds, median, peerPath, percentile, rate, timed, type Figure } from './figures.js';

const CONNECTIONS = 16;
const ROUND_MS = 2000;
const PEER = 'Portkey gateway 1.15.2';

const system = 'A line of a long conversation, with a "quote" and a {brace} in it.\n'.repeat(1500);
const common = { model: 'claude-sonnet-4-6', stream: true };
const bodies = {
  messages: { ...common, max_tokens: 1000, system, messages: [{ role: 'user', content: 'Go.' }] },
  responses: { ...common, max_output_tokens: 1000, instructions: system, input: [{ role: 'user', content: 'Go.' }] },
  chat: {
    ...common,
    max_tokens: 1000,
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: 'Go.' },
    ],
  },
};

type Send = () => Promise<void>;

/** A turn that stays open, so that requests can be made as its runner would make them. */
async function openTurn(host: TestHost): Promise<{ origin: string; headers: Record<string, string> }> {
  const running = longCommand();
  const { session } = await host.api.start_session({
    task: host.prompt(bash(running.command)),
    budget: { max_cost_usd: 1e5 },
  });
  await eventually(() => running.isRunning());
  const { run } = await host.api.get_session({ session });
  const { origin, password } = new URL(variablesOf(host.pidOf('budget')).HARNESS_PROXY_URL!);
  return { origin, headers: { authorization: `Bearer ${password}`, 'x-harness-run': run!, 'x-harness-epoch': '1' } };
}

async function compare(kind: string, sends: Record<'direct' | 'ours' | 'peer', Send>): Promise<Figure[]> {
  const times = await inRounds(
    { warm_up: 100, rounds: 300 },
    { direct: () => timed(sends.direct), ours: () => timed(sends.ours), peer: () => timed(sends.peer) },
  );
  const added = (share: number): Figure => {
    const over = (samples: number[]): number => percentile(samples, share) - median(times.direct);
    return figure(`Added p${share * 100}, ${kind}`, 'ms', over(times.ours), over(times.peer), PEER);
  };
  const { ours, peer } = await inRounds(
    { warm_up: 1, rounds: 3 },
    { ours: () => rate(CONNECTIONS, ROUND_MS, sends.ours), peer: () => rate(CONNECTIONS, ROUND_MS, sends.peer) },
  );
  return [
    added(0.5),
    added(0.99),
    figure(`${CONNECTIONS} connections, ${kind}`, 'requests/s', median(ours), median(peer), PEER),
  ];
}

/** 100 KB in and 200 deltas out. Ours reserves and settles each request in Postgres; the peer keeps no account. */
export async function proxy(): Promise<Figure[]> {
  const [providerPort, peerPort] = [await freePort(), await freePort()];
  const provider = `http://127.0.0.1:${providerPort}`;
  const host = await TestHost.start({ HARNESS_BUDGET_DAY_USD: '1e5', HARNESS_ANTHROPIC_BASE_URL: provider });
  const launch = (...args: string[]): ChildProcess =>
    spawn(process.execPath, args, { env: { NODE_ENV: 'production' }, stdio: 'ignore' });
  const children = [
    launch(packagePath('test/bench/instant-provider.js'), String(providerPort), host.model.url),
    launch(peerPath('@portkey-ai/gateway/build/start-server.js'), `--port=${peerPort}`, '--headless'),
  ];
  const dispatcher = new Agent();
  const sender = (url: string, headers: Record<string, string>, body: object): Send => {
    const all = { 'content-type': 'application/json', 'anthropic-version': '2023-06-01', ...headers };
    const options = { method: 'POST', headers: all, body: Buffer.from(JSON.stringify(body)), dispatcher } as const;
    return async () => {
      const text = await (await request(url, options)).body.text();
      if (!text.includes('word199')) throw new Error(`${url} answered: ${text.slice(0, 500)}`);
    };
  };
  try {
    const toPeer = {
      authorization: 'Bearer fake',
      'x-portkey-provider': 'anthropic',
      'x-portkey-custom-host': `${provider}/v1`,
    };
    const direct = sender(`${provider}/v1/messages`, {}, bodies.messages);
    const peer = sender(`http://127.0.0.1:${peerPort}/v1/messages`, toPeer, bodies.messages);
    await eventually(() => Promise.all([direct(), peer()]));
    const { origin, headers } = await openTurn(host);
    return [
      ...(await compare('passthrough', {
        direct,
        peer,
        ours: sender(`${origin}/v1/messages`, headers, bodies.messages),
      })),
      ...(await compare('translated', {
        direct,
        ours: sender(`${origin}/v1/responses`, headers, bodies.responses),
        peer: sender(`http://127.0.0.1:${peerPort}/v1/chat/completions`, toPeer, bodies.chat),
      })),
    ];
  } finally {
    await Promise.all([
      host.stop(),
      dispatcher.close(),
      ...children.map((child) => child.kill() && once(child, 'exit')),
    ]);
  }
}
