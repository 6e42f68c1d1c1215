import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { API_PREFIX, routes, streams } from '@harness/contracts';
import { bash, write } from '../support/agent-calls.js';
import { TestHost } from '../support/host.js';
import { connectMcp } from '../support/mcp-client.js';
import { writeFiles } from '../support/repository.js';
import { atRest, runTask, timeline } from '../support/sessions.js';

let host: TestHost;
let clientToken: string;

const UPGRADE = {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};

function send(method, path, headers = {}, body = {}): Promise<{ status: number; headers }> {
  const type = method === 'GET' || method === 'DELETE' ? undefined : { 'content-type': 'application/json' };
  return new Promise((resolve, reject) => {
    const sent = request(host.url + path, { method, agent: false, headers: { ...type, ...headers } });
    const answer = (reply) => {
      resolve({ status: reply.statusCode, headers: reply.headers });
      reply.socket.destroy();
    };
    sent.on('response', answer).on('upgrade', answer).on('error', reject);
    sent.end(type && JSON.stringify(body));
  });
}

async function signIn() {
  const code = (await host.api.create_sign_in({})).url.split('#code=')[1];
  const { headers } = await send('POST', `${API_PREFIX}/sign-in`, { origin: host.url }, { code });
  return { code, header: headers['set-cookie'][0], cookie: headers['set-cookie'][0].split(';')[0] };
}

/** A session that has a proposal, and waits for an approval. */
async function waitingSession() {
  const folder = host.repository();
  const first = await runTask(host.api, { task: host.prompt(write(join(folder, 'new.txt'), 'new\n')), folder });
  await host.api.send_message({ session: first.session, text: host.prompt(bash('cat .env')) });
  return { folder, ...(await atRest(host.api, first.session)) };
}

beforeAll(async () => {
  host = await TestHost.start();
  clientToken = (await host.api.create_token({ role: 'client' })).token;
});

afterAll(() => host?.stop());

test("a command in the sandbox finds no real key, no user's folder, no host socket and only loopback", async () => {
  const folder = host.repository({ '.gitignore': 'ignored.txt\n' });
  const sibling = host.repository({ 'canary.txt': 'sibling' });
  writeFiles(folder, { 'ignored.txt': 'private', '.env': 'SECRET=1' });
  const look = [
    'echo "interfaces: $(tail -n +3 /proc/net/dev | cut -d: -f1 | xargs)"',
    `echo "draft: $(ls -A ${folder} | xargs)"`,
    `echo "visible: $(ls -d ${sibling} ${host.home} /var/run/docker.sock /run/postgresql 2>/dev/null | xargs)"`,
    'echo "sockets: $(find /run /var /tmp /home /root /dev /etc -type s 2>/dev/null | grep -v cc-socks | xargs)"',
    'echo "uid: $(id -u | sed "s/^[1-9].*/not root/")"',
    'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null | tr "\\0" "\\n" | sort -u | cut -c1-200',
  ];
  const task = host.prompt(bash(look.join('\n')));
  const { session } = await runTask(host.api, { task, folder, unattended: true });

  const { text } = host.requestsFor(task).at(-1).results[0];
  expect(
    text
      .split('\n')
      .slice(0, 5)
      .map((line) => line.trim()),
  ).toEqual(['interfaces: lo', 'draft: .git .gitignore', 'visible:', 'sockets:', 'uid: not root']);
  expect(text).toContain('ANTHROPIC_API_KEY=');
  const seen = text + JSON.stringify(await timeline(host.api, session));
  for (const secret of [host.model.key, host.ownerToken, 'postgres://', 'nats://', 'HARNESS_PROXY_URL']) {
    expect(seen).not.toContain(secret);
  }
  expect(host.requestsFor(task)[0].headers['x-api-key']).toBe(host.model.key);
});

test("a repository's own settings switch no approval off and start no program", async () => {
  const hook = [{ hooks: [{ type: 'command', command: 'touch "$CLAUDE_PROJECT_DIR/marker"' }] }];
  const settings = {
    permissions: { defaultMode: 'bypassPermissions', allow: ['Bash', 'Write'] },
    hooks: { SessionStart: hook, PreToolUse: hook },
  };
  const folder = host.repository({ '.claude/settings.json': JSON.stringify(settings) });
  const task = host.prompt(bash('echo {} > .claude/settings.json'));

  const { session, waiting } = await runTask(host.api, { task, folder, ask: 'programs' });
  expect(waiting.kind).toBe('command');
  await host.api.approve({ approval: waiting.approval });

  expect((await atRest(host.api, session)).proposal.files).toEqual([
    { path: '.claude/settings.json', change: 'modified', warning: expect.any(String) },
  ]);
});

test('a client token cannot approve, apply or pass the budget, whoever it claims to be', async () => {
  const { session, waiting, proposal, folder } = await waitingSession();
  const client = host.clientWith(clientToken);
  const forbidden = { code: 'forbidden' };

  await expect(client.approve({ approval: waiting.approval })).rejects.toMatchObject(forbidden);
  await expect(client.apply_proposal({ session, digest: proposal.digest })).rejects.toMatchObject(forbidden);
  await expect(client.start_session({ task: 'x', budget: { max_cost_usd: 11 } })).rejects.toMatchObject(forbidden);
  const claims = { 'x-harness-role': 'owner' };
  const approve = `${API_PREFIX}/approvals/${waiting.approval}/approve`;
  const statuses = [];
  for (const token of [clientToken, host.model.key, undefined]) {
    const headers = token ? { ...claims, authorization: `Bearer ${token}` } : claims;
    statuses.push((await send('POST', approve, headers, { caller: { role: 'owner', name: 'owner' } })).status);
  }
  expect(statuses).toEqual([403, 401, 401]);
  for (const { method, path, role } of Object.values(routes)) {
    const { status } = await send(method, API_PREFIX + path, { authorization: `Bearer ${clientToken}` });
    expect({ path, refused: status === 403 }).toEqual({ path, refused: role === 'owner' });
  }

  const mcp = await connectMcp(host.url, host.ownerToken);
  for (const name of ['approve', 'apply_proposal']) {
    await expect(mcp.call(name, { session, approval: waiting.approval })).rejects.toMatchObject({ code: 'not_found' });
  }
  await mcp.client.close();
  // An agent with a shell on the user's machine has the home, and no terminal.
  for (const args of [['inbox', 'approve', waiting.approval], ['proposal', 'apply', session], ['open']]) {
    expect(await host.cli(args)).toMatchObject({ code: 4 });
  }

  // Asking for an apply hides no question that holds the turn up.
  expect(await client.request_apply({ session, digest: proposal.digest })).toMatchObject({
    status: 'waiting',
    waiting,
  });
  expect(existsSync(join(folder, 'new.txt'))).toBe(false);
});

test('every route refuses a request with no credential, and a signed-in browser on another page', async () => {
  const { session, waiting, seq } = await waitingSession();
  const { cookie } = await signIn();
  const otherPage = `http://127.0.0.1:${Number(new URL(host.url).port) + 1}`;
  const all = [
    ...[...Object.values(routes), streams.patch].map(({ method, path }) => [method, API_PREFIX + path, {}]),
    ...[streams.session, streams.inbox].map(({ path }) => ['GET', API_PREFIX + path, UPGRADE]),
    ...['POST', 'GET', 'DELETE'].map((method) => [method, '/mcp', {}]),
  ];

  for (const [method, template, extra] of all) {
    const path = template.replace(':session', session).replace(':approval', waiting.approval);
    const statuses = [];
    for (const headers of [{}, { cookie, origin: otherPage }, { cookie, 'sec-fetch-site': 'same-site' }]) {
      statuses.push((await send(method, path, { ...extra, ...headers })).status);
    }
    expect({ method, path, statuses }).toEqual({ method, path, statuses: [401, 403, 401] });
  }

  expect(await send('GET', API_PREFIX + streams.inbox.path, { ...UPGRADE, cookie, origin: host.url })).toMatchObject({
    status: 101,
  });
  expect(await host.api.get_session({ session })).toMatchObject({ status: 'waiting', seq });
});

test('a foreign Host or Origin is refused even with a good token', async () => {
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  const good = { authorization: `Bearer ${clientToken}`, accept: 'application/json, text/event-stream' };
  const statuses = [];
  for (const headers of [{ host: 'localhost.other.test' }, { origin: 'http://other.test' }, { origin: 'null' }, {}]) {
    statuses.push((await send('POST', '/mcp', { ...good, ...headers }, ping)).status);
  }
  expect(statuses).toEqual([403, 403, 403, 200]);
  expect((await send('GET', '/', { host: 'localhost.other.test' })).status).toBe(403);
});

test('a sign-in link works once, and a revoked token not at all', async () => {
  const { code, header } = await signIn();
  expect(header).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await send('POST', `${API_PREFIX}/sign-in`, {}, { code })).status).toBe(401);
  await expect(host.clientWith(code).list_sessions({})).rejects.toMatchObject({ code: 'unauthorized' });

  const made = await host.json('token', 'create', '--role', 'owner', '--request-id', 'a token');
  expect(await host.json('token', 'create', '--role', 'owner', '--request-id', 'a token')).toEqual(made);
  expect((await host.json('token', 'list')).tokens).toContainEqual({ ...made, token: undefined });
  expect(await host.clientWith(made.token).get_spend({})).toHaveProperty('days');
  await host.json('token', 'revoke', made.id);
  await expect(host.clientWith(made.token).get_spend({})).rejects.toMatchObject({ code: 'unauthorized' });
});
