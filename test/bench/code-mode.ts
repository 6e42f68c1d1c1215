import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { packagePath } from '@harness/platform';
import { TestHost } from '../support/host.js';
import { startServers } from '../support/servers.js';
import { figure, inRounds, median, requirePeer, timed, type Figure } from './figures.js';

const CALLS = 100;
const PROGRAMS = 32;
const CLOUDFLARE = '@cloudflare/codemode 0.5.6';

const document = JSON.stringify({
  openapi: '3.0.0',
  info: { title: 'Service', version: '1' },
  paths: { '/ping': { get: { operationId: 'ping', responses: { 200: { description: 'One.' } } } } },
});

/** Runs a program, and gives its result. */
type Run = (code: string) => Promise<unknown>;

let serial = 0;

/** No two programs have the same text, so none is served from a cache. */
async function timeProgram(run: Run, calls: number): Promise<number> {
  const code = `async () => {
    let sum = 0; // ${serial++}
    for (let n = 0; n < ${calls}; n++) sum += await service.ping({});
    return sum;
  }`;
  return timed(async () => {
    const result = await run(code);
    if (result !== calls) throw new Error(`The program gave ${JSON.stringify(result)}.`);
  });
}

async function againstCloudflare(ours: Run, address: string, scratch: string): Promise<Figure[]> {
  const { output } = await requirePeer('rolldown').build({
    input: packagePath('test/bench/cloudflare-worker.js'),
    external: [/^cloudflare:/],
    write: false,
  });
  const miniflare = new (requirePeer('miniflare').Miniflare)({
    modules: true,
    script: output[0].code,
    cf: false,
    compatibilityDate: '2026-04-01',
    durableObjects: { PROGRAMS: { className: 'Programs', useSQLite: true } },
    durableObjectsPersist: join(scratch, 'objects'),
    workerLoaders: { LOADER: {} },
    serviceBindings: { SERVICE: { external: { address, http: {} } } },
  });
  const peer: Run = async (body) => {
    const outcome = await (await miniflare.dispatchFetch('http://bench/', { method: 'POST', body })).json();
    return outcome.result ?? outcome;
  };
  try {
    const times = await inRounds(
      { warm_up: 2, rounds: 9 },
      {
        ours: () => timeProgram(ours, 0),
        peer: () => timeProgram(peer, 0),
        oursCalling: () => timeProgram(ours, CALLS),
        peerCalling: () => timeProgram(peer, CALLS),
      },
    );
    const perCall = (calling: number[], empty: number[]): number => (median(calling) - median(empty)) / CALLS;
    const calls = [perCall(times.oursCalling, times.ours), perCall(times.peerCalling, times.peer)] as const;
    return [
      figure('A fresh program', 'ms', median(times.ours), median(times.peer), CLOUDFLARE),
      figure('A journaled call to a host tool', 'ms', ...calls, CLOUDFLARE),
    ];
  } finally {
    await miniflare.dispose();
  }
}

async function againstDbos(ours: Run, address: string): Promise<Figure> {
  const servers = await startServers();
  const { DBOS } = requirePeer('@dbos-inc/dbos-sdk');
  const ping = async (): Promise<unknown> => (await fetch(`http://${address}/ping`)).json();
  const steps = async (): Promise<void> => {
    for (let n = 0; n < CALLS; n++) await DBOS.runStep(ping, { name: 'ping' });
  };
  const callsPerSecond = async (program: () => Promise<unknown>): Promise<number> =>
    (PROGRAMS * CALLS * 1000) / (await timed(() => Promise.all(Array.from({ length: PROGRAMS }, () => program()))));
  try {
    const workflow = DBOS.registerWorkflow(steps, { name: 'steps' });
    DBOS.setConfig({ name: 'bench', systemDatabaseUrl: servers.database_url, logLevel: 'error' });
    await DBOS.launch();
    const rates = await inRounds(
      { warm_up: 1, rounds: 3 },
      { ours: () => callsPerSecond(() => timeProgram(ours, CALLS)), peer: () => callsPerSecond(workflow) },
    );
    return figure(
      `Journaled calls, ${PROGRAMS} programs`,
      'calls/s',
      median(rates.ours),
      median(rates.peer),
      'DBOS 5.3 steps',
    );
  } finally {
    await DBOS.shutdown();
    await servers.stop();
  }
}

/** Every contender's tool is a GET of one local service. Ours goes through `exec_program` and a connector. */
export async function codeMode(): Promise<Figure[]> {
  const host = await TestHost.start({}, { config: `[runs]\nslots = ${PROGRAMS}\nalive = ${PROGRAMS}\n` });
  const service = createServer((_request, response) => response.setHeader('content-type', 'application/json').end('1'));
  try {
    await once(service.listen(0, '127.0.0.1'), 'listening');
    const address = `127.0.0.1:${(service.address() as AddressInfo).port}`;
    await host.api.add_connector({
      name: 'service',
      source: { kind: 'openapi', document, base_url: `http://${address}` },
    });
    const ours: Run = async (code) => {
      const request = { code, request_id: `program-${serial++}` };
      let state = await host.api.exec_program(request);
      while (['queued', 'running'].includes(state.status)) state = await host.api.exec_program(request);
      return state.result ?? state;
    };
    return [...(await againstCloudflare(ours, address, host.scratch)), await againstDbos(ours, address)];
  } finally {
    service.close();
    await host.stop();
  }
}
