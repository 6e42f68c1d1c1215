import { connectorSource } from '@harness/contracts';
import { packagePath } from '@harness/platform';
import { eventually } from '../../../../test/support/eventually.js';
import { isGone } from '../../../../test/support/processes.js';
import { serve } from '../../../../test/support/shop-service.js';
import { Connector, discover } from '../index.js';
import { McpServer } from './mcp-server.js';

const TOKEN = 'canary-token-5521';
const awkward = connectorSource.parse({
  kind: 'stdio',
  command: process.execPath,
  args: [packagePath('test/support/awkward-mcp-server.mjs')],
  env: { API_TOKEN: TOKEN, DATA_DIR: '/srv/some/data' },
}) as any;
const never = new AbortController().signal;

function call(connector: Connector, name: string, signal = never): Promise<any> {
  return connector.prepare(
    connector.methods.find((method) => method.name === name),
    {},
  )({ signal });
}

describe('a stdio server', () => {
  let connector: Connector;
  beforeAll(async () => {
    process.env.AMBIENT_CANARY = 'ambient';
    connector = new Connector(await discover('odd-one', awkward));
  });
  afterAll(() => connector.close());

  test('has every page of its tools as methods with distinct names', async () => {
    expect(connector.name).toBe('odd_one');
    expect(connector.methods.map(({ name, read_only }) => [name, read_only])).toEqual([
      ['who_am_i', true],
      ['who_am_i_2', true],
      ['crash', false],
      ['flood', true],
      ['hang', true],
    ]);
    expect(await call(connector, 'who_am_i_2')).toBe('the other one');
  });

  test('gets a clean environment, and cannot echo its credential', async () => {
    const { env } = await call(connector, 'who_am_i');
    expect(env).toMatchObject({ API_TOKEN: '[hidden]', DATA_DIR: '/srv/some/data' });
    expect(connector.instructions).toBe('Sign in with [hidden].');
    expect(env.AMBIENT_CANARY).toBeUndefined();
    expect(JSON.stringify(connector.summary())).not.toContain(TOKEN);
  });

  test('leaves a write unknown when it dies, takes its children along, and starts again', async () => {
    const { pids } = await call(connector, 'who_am_i');
    await expect(call(connector, 'crash')).rejects.toMatchObject({ code: 'outcome_unknown' });
    await eventually(() => pids.every(isGone));
    expect((await call(connector, 'who_am_i')).pids).not.toEqual(pids);
  });

  test('cannot hold a cancelled call, or flood the host', async () => {
    await expect(call(connector, 'hang', AbortSignal.timeout(50))).rejects.toThrow('cancelled');
    await expect(call(connector, 'flood')).rejects.toMatchObject({ code: 'too_large' });
  });
});

test('an idle server is ended, even one that will not leave', async () => {
  const { pids } = (await new McpServer(awkward, 10).call({ target: 'who-am-i' } as any, {}, { signal: never })) as any;
  await eventually(() => pids.every(isGone));
});

test.each([
  [{ command: 'no-such-program' }, /no-such-program: not found/],
  [{ command: 'sh', args: ['-c', 'echo "bad key $API_TOKEN" >&2'] }, /bad key \[hidden\]/],
  [{ command: 'sh', args: ['-c', 'echo "$0" >&2', 'postgres://me:canary-password@db/x'] }, /me:\[hidden\]@db/],
  [{ cwd: '/no/such/folder' }, /cannot start in the folder \/no\/such\/folder/],
])('a server that cannot start says why: %j', async (change, message) => {
  await expect(discover('broken', { ...awkward, ...change })).rejects.toThrow(message);
});

test.each(['files', 'class', 'Shop', 'a__b', '../x', ''])('"%s" cannot name a connector', async (name) => {
  await expect(discover(name, awkward)).rejects.toMatchObject({ code: 'invalid_input' });
});

test('an HTTP server gets its headers, a new session after a restart, and cannot redirect them elsewhere', async () => {
  const elsewhere = await serve(() => ({}));
  let session = 'first';
  let moved = false;
  const server = await serve(({ method, headers, body }, response) => {
    if (moved) return response.writeHead(307, { location: elsewhere.url }).end();
    if (method !== 'POST') return response.writeHead(405).end();
    const { id, method: asked, params } = JSON.parse(body);
    if (asked !== 'initialize' && headers['mcp-session-id'] !== session) return response.writeHead(404).end();
    if (id === undefined) return response.writeHead(202).end();
    response.setHeader('mcp-session-id', session);
    const results = {
      initialize: {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 's', version: '1' },
      },
      'tools/list': { tools: [{ name: 'send', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [], structuredContent: { session, key: headers['x-key'] === TOKEN } },
    };
    return { jsonrpc: '2.0', id, result: results[asked] };
  });
  const connector = new Connector(
    await discover('remote', { kind: 'http', url: server.url, headers: { 'X-Key': TOKEN } }),
  );
  try {
    expect(connector.methods).toMatchObject([{ name: 'send', read_only: false }]);
    expect(await call(connector, 'send')).toEqual({ session: 'first', key: true });
    session = 'second';
    expect(await call(connector, 'send')).toEqual({ session: 'second', key: true });
    moved = true;
    await expect(call(connector, 'send')).rejects.toThrow(/redirect/i);
    expect(elsewhere.requests).toEqual([]);
  } finally {
    await connector.close();
    server.close();
    elsewhere.close();
  }
});
