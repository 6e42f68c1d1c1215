import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '@harness/platform';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { eventually } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { isGone } from '../support/processes.js';
import { atRest, eventsOf, runTask, timeline } from '../support/sessions.js';
import { SHOP_KEY, startShop, type LocalService } from '../support/shop-service.js';

const MEMORY_SERVER = packagePath('node_modules/@modelcontextprotocol/server-memory/dist/index.js');
const ORDER = { body: { customer: 'Linus', total: 7 } };

let host: TestHost;
let shop: LocalService;

async function add(name: string, ...args: string[]) {
  const { stdout, stderr } = await host.cli(['connector', 'add', name, ...args], {
    env: { HARNESS_TOKEN: host.ownerToken },
  });
  expect(stderr).toBe('');
  return stdout;
}

async function stdioClient(args: string[], cwd = host.scratch) {
  const client = new Client({ name: 'test', version: '1' });
  const command = { command: process.execPath, args: [packagePath('dist/harness.js'), ...args], cwd };
  await client.connect(new StdioClientTransport({ ...command, env: host.env as Record<string, string> }));
  return { client, call: (name, input): Promise<any> => client.callTool({ name, arguments: input }) };
}

const posts = () => shop.requests.filter(({ method }) => method === 'POST');

beforeAll(async () => {
  [host, shop] = await Promise.all([TestHost.start(), startShop()]);
  await add('shop', '--openapi', `${shop.url}/openapi.yaml`, '--header', `Authorization: Bearer ${SHOP_KEY}`);
});
afterAll(async () => {
  shop?.close();
  await host?.stop();
});

test('only the owner adds a connector, and not in passing or over another', async () => {
  const source = { kind: 'openapi', document_url: `${shop.url}/openapi.yaml` } as const;
  const unattended = await host.cli(['connector', 'add', 'x', '--openapi', source.document_url, '--json']);
  expect(JSON.parse(unattended.stdout).error.code).toBe('forbidden');
  const client = host.clientWith((await host.api.create_token({ role: 'client' })).token);
  await expect(client.add_connector({ name: 'x', source })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(client.remove_connector({ name: 'shop' })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(host.api.add_connector({ name: 'shop', source })).rejects.toMatchObject({ code: 'conflict' });
  expect(await client.list_connectors({})).toEqual({
    connectors: [
      {
        name: 'shop',
        kind: 'openapi',
        address: shop.url,
        methods: 2,
        read_only_methods: 1,
        settings: ['Authorization'],
        left_out: [],
      },
    ],
  });
});

test('Claude Code has each method as a tool: a read goes ahead, a bad call fails, and a write asks once', async () => {
  const call = (name, input) => ({ calls: [{ name: `mcp__harness__shop__${name}`, input }] });
  const text = { type: 'object', required: ['text'], properties: { text: { type: 'string' } } };
  const paths = {
    '/orders': {
      get: { operationId: 'list' },
      post: { operationId: 'post', requestBody: { content: { 'application/json': { schema: text } } } },
    },
  };
  const document = JSON.stringify({ openapi: '3.1.0', paths });
  const headers = { Authorization: `Bearer ${SHOP_KEY}` };
  const base_url = `${shop.url}/v1`;
  await host.api.add_connector({
    name: 'shop',
    replace: true,
    source: { kind: 'openapi', document, base_url, headers },
  });

  const task = host.prompt(call('list', {}), call('post', { body: {} }), call('post', { body: { text: 'hi' } }));
  const { session, waiting } = await runTask(host.api, { task, agent: 'claude-code' });
  expect(waiting).toMatchObject({ kind: 'connector', summary: 'Call shop.post {"body":{"text":"hi"}}' });
  expect(posts()).toEqual([]);
  await host.api.approve({ approval: waiting.approval });
  expect(await atRest(host.api, session)).toMatchObject({ status: 'idle' });
  expect(
    host
      .requestsFor(task)
      .at(-1)
      .results.map(({ text }) => text),
  ).toEqual([
    expect.stringContaining('"customer":"Grace"'),
    expect.stringContaining("body must have required property 'text'"),
    expect.stringContaining('"placed_with":"[hidden]"'),
  ]);
  expect(await eventsOf(host.api, session, 'approval.requested')).toHaveLength(1);
  expect(posts()).toHaveLength(1);

  shop.requests.length = 0;
  await host.api.add_connector({
    name: 'shop',
    replace: true,
    source: { kind: 'openapi', document_url: `${shop.url}/openapi.yaml`, headers },
  });
});

test('Codex gets a thousand methods as two tools, under the same policy', async () => {
  const paths = Object.fromEntries(
    Array.from({ length: 1000 }, (_, n) => [`/widgets${n}`, { get: { summary: `Widget ${n}` } }]),
  );
  writeFileSync(join(host.scratch, 'big.json'), `\ufeff${JSON.stringify({ openapi: '3.0.0', paths })}`);
  expect(await add('big', '--openapi', 'big.json', '--base-url', shop.url)).toContain('go ahead: 1000');
  const call = (name, input) => ({ calls: [{ name, input }] });
  const task = host.prompt(
    call('search_connectors', { query: 'place an order' }),
    call('call_connector', { method: 'shop.listOrders', arguments: { customer: 'Grace' } }),
    call('call_connector', { method: 'shop.createOrder', arguments: ORDER }),
  );
  expect(await runTask(host.api, { task, agent: 'codex', unattended: true })).toMatchObject({ status: 'idle' });
  const { tools, results } = host.requestsFor(task).at(-1);
  expect(tools.filter((name) => /connector|shop|big/.test(name)).sort()).toEqual([
    'call_connector',
    'search_connectors',
  ]);
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining('function createOrder('),
    expect.stringContaining('[{"id":2,"customer":"Grace","total":5}]'),
    expect.stringContaining('unattended'),
  ]);
  expect(posts()).toEqual([]);
  expect(await host.json('connector', 'remove', 'big')).toMatchObject({ name: 'big' });
});

test("a program joins a real MCP server's data with an OpenAPI service's, and only the runner's file has the key", async () => {
  const file = join(host.scratch, 'memory.jsonl');
  const people = [
    ['Ada', 'London'],
    ['Grace', 'New York'],
  ];
  const lines = people.map(([name, city]) =>
    JSON.stringify({ type: 'entity', name, entityType: 'person', observations: [city] }),
  );
  writeFileSync(file, lines.join('\n'));
  await add('memory', '--env', `MEMORY_FILE_PATH=${file}`, '--', process.execPath, MEMORY_SERVER);

  const code = `
    const { entities } = await memory.read_graph();
    const totals = await Promise.all(entities.map(async ({ name, observations }) => {
      const orders = await shop.listOrders({ customer: name });
      return [observations[0], orders.reduce((sum, order) => sum + order.total, 0)];
    }));
    const placed = await shop.createOrder(${JSON.stringify(ORDER)});
    return { totals, placed };`;
  const task = host.prompt({ calls: [{ name: 'execute', input: { code } }] });
  const { session, waiting } = await runTask(host.api, { task, agent: 'native' });
  const { stdout } = await host.cli(['inbox', 'show', waiting.approval]);
  for (const part of [`shop (${shop.url})`, 'createOrder (POST /orders)', '"customer": "Linus"'])
    expect(stdout).toContain(part);
  await host.api.approve({ approval: waiting.approval });
  await atRest(host.api, session);
  expect(JSON.parse(host.requestsFor(task).at(-1).results[0].text)).toEqual({
    totals: [
      ['London', 42],
      ['New York', 5],
    ],
    placed: { id: 4, ...ORDER.body, placed_with: '[hidden]' },
  });
  expect(posts()).toMatchObject([{ headers: { 'idempotency-key': expect.stringContaining(session) } }]);

  const kept = join(host.home, 'connectors/shop.json');
  expect(JSON.stringify([await timeline(host.api, session), host.model.requests])).not.toContain(SHOP_KEY);
  expect(execFileSync('grep', ['-rlF', SHOP_KEY, host.home]).toString().trim()).toBe(kept);
  expect(statSync(kept).mode & 0o777).toBe(0o600);
});

test('`harness mcp --code` searches and executes, and tells where to answer a call that asks', async () => {
  const { client, call } = await stdioClient(['mcp', '--code']);
  try {
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['search', 'execute']);
    expect((await call('search', { query: 'list orders' })).content[0].text).toContain('function listOrders(');
    expect(await call('execute', { code: 'return shell.run("id")' })).toMatchObject({ isError: true });

    const code = `try { await memory.delete_entities({ entityNames: ['Ada'] }); } catch (error) { console.log(error.message); }
      return (await memory.read_graph()).entities.length;`;
    const { session, waiting, next } = (await call('execute', { code })).structuredContent;
    expect(next).toContain(`${host.url}/#approval=${waiting.approval}`);
    await host.api.deny({ approval: waiting.approval, reason: 'Keep her.' });
    expect((await call('execute', { session })).structuredContent).toEqual({
      session,
      status: 'completed',
      result: 2,
      logs: ['The user refused: Keep her.'],
    });
  } finally {
    await client.close();
  }
});

test('a snippet is promoted only from a success, serves later sessions of its project, and its calls still ask', async () => {
  const folder = host.repository({ 'src/a.txt': 'a' });
  const program = (code) => ({ calls: [{ name: 'execute', input: { code } }] });
  const task = host.prompt(
    program('throw new Error("no")'),
    program('return library.promote("broken", "Fails")'),
    program(
      'const input = { customer: "Grace" }; if (input.order) await shop.createOrder(input.order); return (await shop.listOrders({ customer: input.customer })).length;',
    ),
    program(`await library.note("billing", "Totals are in euros."); await library.note("billing", "Totals are in pounds.");
      return library.promote("count-orders", "Counts the purchases of input.customer");`),
  );
  const first = await runTask(host.api, { task, agent: 'native', folder });
  const results = host
    .requestsFor(task)
    .at(-1)
    .results.map(({ text }) => text);
  expect(results[1]).toContain('has not succeeded');
  expect(results.slice(2)).toEqual(['1', '{"name":"count-orders","version":1}']);

  const code = `return [
    (await codemode.search("purchases"))[0], await codemode.run("count-orders", { customer: "Ada" }),
    (await library.read("billing", { version: 1 })).text,
    await codemode.run("count-orders", { order: ${JSON.stringify(ORDER)} }).catch((error) => error.code),
  ];`;
  expect((await host.api.exec_program({ code, folder: join(folder, 'src'), unattended: true })).result).toEqual([
    { path: 'count-orders', kind: 'snippet', description: 'Counts the purchases of input.customer' },
    2,
    'Totals are in euros.',
    'refused',
  ]);
  expect((await host.api.exec_program({ code: 'return library.list()', folder: host.repository() })).result).toEqual(
    [],
  );

  const { client, call } = await stdioClient(['mcp'], folder);
  try {
    await client.listTools();
    expect((await call('list_library', {})).structuredContent.entries).toMatchObject([
      { project: folder, name: 'billing', kind: 'note', version: 2, uses: 1 },
      {
        project: folder,
        name: 'count-orders',
        kind: 'snippet',
        version: 1,
        uses: 2,
        origin: { session: first.session },
      },
    ]);
    expect((await call('run_task', { task: host.prompt(), agent: 'native' })).structuredContent).toMatchObject({
      folder,
      status: 'idle',
    });
  } finally {
    await client.close();
  }
  expect((await host.cli(['library', 'show', 'billing'], { cwd: join(folder, 'src') })).stdout).toContain(
    'Version 2:\nTotals are in pounds.',
  );
  await host.json('library', 'forget', 'billing', '--folder', folder);
  expect((await host.json('library', 'list')).entries.map(({ name }) => name)).toEqual(['count-orders']);
});

test('a stdio server does not outlive a killed runner, even one that will not leave', async () => {
  await add('awkward', '--', process.execPath, packagePath('test/support/awkward-mcp-server.mjs'));
  const { pids, env } = (await host.api.exec_program({ code: 'return awkward.who_am_i()' })).result as any;
  expect(Object.keys(env).filter((name) => name.startsWith('HARNESS'))).toEqual([]);
  process.kill(host.pidOf('harness-runner'), 'SIGKILL');
  await eventually(() => pids.every(isGone));
});
