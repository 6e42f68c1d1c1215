import { EventStore, openDatabase, Outbox } from '@harness/event-store';
import { createLog } from '@harness/platform';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { connectMcp } from '../support/mcp-client.js';
import { variablesOf } from '../support/processes.js';
import { atRest } from '../support/sessions.js';

let host: TestHost;
let token;
let mcp;

/** Calls a tool, and checks that its whole result, text and structure together, is under 30 KB. */
async function page(name, args) {
  const result = await mcp.client.callTool({ name, arguments: args });
  expect(result.isError).toBe(false);
  expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(30_000);
  expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
  return result.structuredContent;
}

beforeAll(async () => {
  host = await TestHost.start();
  token = (await host.api.create_token({ role: 'client' })).token;
  mcp = await connectMcp(host.url, token);
});

afterAll(() => Promise.all([mcp?.client.close(), host?.stop()]));

test('the tools have plain object schemas, and run_task waits well under a minute by default', async () => {
  const { tools } = await mcp.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['run_task', 'read_events', 'request_apply']));
  for (const schema of tools.flatMap((tool) => [tool.inputSchema, tool.outputSchema])) {
    expect(schema.type).toBe('object');
    expect(new Ajv2020().compile(schema)).toBeInstanceOf(Function);
    expect(Object.keys(schema).filter((key) => /Of$|^\$/.test(key))).toEqual([]);
  }
  expect(tools[0].inputSchema).toMatchObject({
    required: ['task'],
    properties: { wait_seconds: { default: 30, maximum: 120 } },
  });
  await expect(mcp.call('run_task', { task: 'x', wait_seconds: 121 })).rejects.toMatchObject({ code: 'invalid_input' });
  await expect(mcp.call('read_events', { session: 'x', after: Date.now() })).rejects.toMatchObject({
    code: 'invalid_input',
  });
});

test('a slow task returns its session when the wait is over, and goes on when its client leaves', async () => {
  const reply = gate();
  const args = { task: host.prompt({ text: 'Slow.', pause: reply.opened }), request_id: 'slow' };
  const leaving = await connectMcp(host.url, token);
  const abandoned = leaving.call('run_task', args).catch(() => 'closed');
  await eventually(() => host.requestsFor(args.task).length === 1);
  await leaving.client.close();
  expect(await abandoned).toBe('closed');

  const { session, status } = await mcp.call('run_task', { ...args, wait_seconds: 0.1 });
  expect(status).toBe('running');
  reply.open();
  expect(await mcp.call('get_session', { session, wait_seconds: 50 })).toMatchObject({ answer: 'Slow.' });
  expect(host.requestsFor(args.task)).toHaveLength(1);
});

test('two clients that use the same JSON-RPC id at once each get their own result', async () => {
  const reply = gate();
  const [one, other] = await Promise.all([connectMcp(host.url, token), connectMcp(host.url, token)]);
  const task = host.prompt({ text: 'First.', pause: reply.opened });
  const slow = one.call('run_task', { task, wait_seconds: 50 });
  await eventually(() => host.requestsFor(task).length === 1);

  expect((await other.call('run_task', { task: host.prompt({ text: 'Second.' }), wait_seconds: 50 })).answer).toBe(
    'Second.',
  );
  reply.open();
  expect((await slow).answer).toBe('First.');
  await Promise.all([one.client.close(), other.client.close()]);
});

test('a 5 MB answer and a 1,000-file patch come in small pages that mark their cuts and reach all of it', async () => {
  const answer = 'é "quoted" 🙂 \\ line\n'.repeat(220_000);
  const make =
    'for n in $(seq 1000); do echo "é \\"$n\\"" > file-$n.txt; done; head -c 50000 /dev/zero | tr "\\0" x > line.txt';
  const task = host.prompt(bash(make), { text: answer });
  const { session } = await host.api.start_session({ task, folder: host.repository() });
  expect((await atRest(host.api, session)).answer === answer).toBe(true);

  const seen = await page('get_session', { session, lines: 200 });
  expect(seen.answer).toMatch(/\[cut: /);
  expect(seen.proposal.file_count).toBe(1001);
  await page('list_sessions', {});

  let patch = '';
  for (let cursor; cursor !== null;) {
    const part = await page('read_proposal', { session, cursor });
    patch += part.patch;
    cursor = part.next_cursor;
  }
  expect(patch).toBe(Buffer.from(await host.api.downloadPatch({ session })).toString());

  const events = [];
  for (let more = true; more;) {
    const part = await page('read_events', { session, after: events.length, limit: 1000 });
    events.push(...part.events);
    more = part.more;
  }
  const ended = events.find(({ type }) => type === 'turn.ended');
  expect(ended.cut.total_bytes).toBeGreaterThan(5e6);
  expect(events.findIndex(({ data }) => data.item?.kind === 'message')).toBeLessThan(events.indexOf(ended));
  let json = '';
  for (let offset = 0; offset !== null;) {
    const { part } = await page('read_events', { session, after: ended.seq - 1, offset });
    json += part.text;
    offset = part.next_offset;
  }
  expect(JSON.parse(json).answer === answer).toBe(true);
});

test('10,000 events come in small pages, and over the WebSocket, each once and in order', async () => {
  const { session, seq } = await atRest(host.api, (await host.api.start_session({ task: host.prompt() })).session);
  await addEvents(session, 10_000);

  const paged = [];
  for (let more = true; more;) {
    const part = await page('read_events', { session, after: paged.at(-1) ?? 0, limit: 1000 });
    paged.push(...part.events.map((event) => event.seq));
    more = part.more;
  }
  const streamed = [];
  const enough = new AbortController();
  const onFrame = (frame) => (frame.kind === 'event' ? streamed.push(frame.event.seq) : enough.abort());
  await host.api.watchSession({ session }, { onFrame, signal: enough.signal });

  const all = Array.from({ length: seq + 10_000 }, (_each, n) => n + 1);
  expect(paged).toEqual(all);
  expect(streamed).toEqual(all);
});

async function addEvents(timeline, count) {
  const database = openDatabase(variablesOf(host.pidOf('session')).HARNESS_DATABASE_URL, 1000);
  const outbox = new Outbox(database, async () => {}, createLog('test', 'silent'));
  const events = Array.from({ length: count }, (_each, n) => ({
    stream: `filler-${timeline}`,
    version: n + 1,
    timeline,
    lane: 'main',
    type: 'item.completed',
    time_ms: 0,
    data: { turn: 't', item: { id: String(n), kind: 'message', text: `Message ${n}` } },
  }));
  await new EventStore(database, outbox).commit({ expects: [], events });
  await outbox.close();
  await database.$client.end();
}
