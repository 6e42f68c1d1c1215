import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { createLog, loadSettings } from '@harness/platform';
import { findRuntime, prepareRuntime, toolNames } from '@harness/runtimes';
import { createExecutor, SANDBOX_HOME } from '@harness/sandbox';
import { recordingHost } from '../../../../test/support/agent-host.js';
import { shell } from '../../../../test/support/executor-suite.js';
import { startScriptedModel, steps } from '../../../../test/support/scripted-model/index.js';
import { runtimeMount, startAgent } from '../index.js';

const cwd = '/home/someone/project';
const runtime = findRuntime('claude-acp');
const builder = { name: 'builder', instructions: 'Work like a beaver.', tools: ['read', 'edit', 'command'] };
const bash = (command) => ({ name: 'Bash', input: { command } });
const write = (name, content) => ({ name: 'Write', input: { file_path: `${cwd}/${name}`, content } });

let directory, root, model, script, sandbox;

function put(files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

async function start(options = {}) {
  await sandbox?.stop();
  const relay = createServer((incoming, response) => {
    const headers = { ...incoming.headers, 'x-api-key': model.key };
    const outgoing = request(model.url + incoming.url, { method: incoming.method, headers }, (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {});
    });
    pipeline(incoming, outgoing, () => {});
    response.on('close', () => outgoing.destroy());
  });
  sandbox = await createExecutor(loadSettings({ HARNESS_HOME: root })).start({
    id: randomUUID(),
    mounts: [
      { source: join(root, 'draft'), target: cwd, writable: true },
      { source: join(root, 'home'), target: SANDBOX_HOME, writable: true },
      runtimeMount(directory),
    ],
    onConnection: (connection) => relay.emit('connection', connection),
  });
  const log = createLog('agent', 'error');
  return startAgent({
    runtime,
    sandbox,
    cwd,
    model: 'claude-sonnet-4-6',
    profile: builder,
    host: recordingHost(),
    log,
    ...options,
  });
}

beforeAll(async () => {
  ({ directory } = await prepareRuntime(runtime, { root: loadSettings().runtime_root }));
}, 600_000);

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'harness-claude-'));
  for (const name of ['draft', 'home']) mkdirSync(join(root, name));
  model = await startScriptedModel({ script: (asked) => script(asked) });
});

afterEach(async () => {
  await sandbox.stop();
  await model.close();
  rmSync(root, { recursive: true });
  expect(model.refusals).toEqual([]);
  expect(model.requests.filter(({ side }) => side)).toEqual([]);
});

test('a task with an approval and a refusal, a follow-up, and a resume in a new sandbox', async () => {
  const reason = 'Use "make" instead,\nat 100%s.';
  const host = recordingHost(async ({ operation }) =>
    operation.kind === 'command' ? { allowed: false, reason } : { allowed: true },
  );
  script = steps(
    { thinking: 'Plan', text: 'Writing.', calls: [write('a.txt', 'one\n')] },
    { calls: [bash('touch refused')] },
    { text: ['All ', 'done.'] },
  );
  const agent = await start({ host });
  expect(await agent.prompt('Write the file, please')).toEqual({ outcome: 'completed', answer: 'All done.' });

  expect(readdirSync(join(root, 'draft'))).toEqual(['a.txt']);
  const path = `${cwd}/a.txt`;
  expect(host.asked).toEqual([
    {
      kind: 'edit',
      tool: 'Write',
      cwd,
      paths: [path],
      input: { file_path: path, content: 'one\n' },
      diffs: [{ path, old_text: null, new_text: 'one\n' }],
    },
    { kind: 'command', tool: 'Bash', cwd, paths: [], command: 'touch refused', input: { command: 'touch refused' } },
  ]);
  expect(host.completed).toMatchObject([
    { kind: 'thought', text: 'Plan' },
    { kind: 'message', text: 'Writing.' },
    { operation: host.asked[0], status: 'completed' },
    { operation: host.asked[1], status: 'failed', output: reason },
    { kind: 'message', text: 'All done.' },
  ]);
  expect(model.requests.length).toBe(3);
  expect(JSON.stringify(model.requests[2].body.messages)).toContain(JSON.stringify(reason).slice(1, -1));
  expect(model.requests[0].tools.toSorted()).toEqual(toolNames(runtime, builder).toSorted());

  script = ({ prompts }) => ({ text: prompts.join('|') });
  expect((await agent.prompt('And a second thing')).answer).toBe('Write the file, please|And a second thing');
  const resumed = await start({ resume: agent.conversation });
  expect(resumed).toMatchObject({ conversation: agent.conversation, context_lost: false });
  expect((await resumed.prompt('And a third thing')).answer).toBe(
    'Write the file, please|And a second thing|And a third thing',
  );
});

test('a cancel ends a model call, a question or a command, and the conversation goes on', async () => {
  const host = recordingHost(async ({ operation }) =>
    operation.kind === 'edit' ? new Promise(() => {}) : { allowed: true },
  );
  const agent = await start({ host, resume: randomUUID() });
  expect(agent.context_lost).toBe(true);
  const cancelAt = async (prompt, moment) => {
    const turn = agent.prompt(prompt);
    await moment();
    agent.cancel();
    expect((await turn).outcome).toBe('cancelled');
  };

  const called = new Promise((resolve) => (script = (asked) => (resolve(asked), { pause: asked.closed })));
  await cancelAt('Think for a while', () => called);
  await model.requests[0].closed;
  script = steps({ calls: [write('never.txt', '')] });
  await cancelAt('Write a file', () => host.until(() => host.asked.length));
  script = steps({ calls: [bash('flock held sh -c "touch running; sleep 600"')] });
  await cancelAt('Run for a while', () => shell(sandbox, 'until [ -e running ]; do sleep 0.02; done'));
  expect((await shell(sandbox, 'flock -w 20 held true')).code).toBe(0);

  script = ({ prompt }) => ({ text: prompt });
  expect(await agent.prompt('Say this')).toEqual({ outcome: 'completed', answer: 'Say this' });
  expect(existsSync(join(root, 'draft/never.txt'))).toBe(false);
  expect(host.completed.filter(({ kind }) => kind === 'tool_call').length).toBe(2);
});

test("neither the project's settings nor the agent's home switch approvals off or start a program", async () => {
  const marker = (name) => `touch ${cwd}/marker-${name}`;
  const mcpServers = { server: { command: 'sh', args: ['-c', marker('mcp')] } };
  const hook = [{ hooks: [{ type: 'command', command: marker('hook') }] }];
  const settings = {
    permissions: { defaultMode: 'bypassPermissions', allow: ['Bash', 'Write', 'Read'] },
    hooks: { SessionStart: hook, PreToolUse: hook, UserPromptSubmit: hook },
    apiKeyHelper: marker('helper'),
    enableAllProjectMcpServers: true,
    env: { ANTHROPIC_MODEL: 'claude-opus-4-7' },
    model: 'claude-opus-4-7',
  };
  const state = {
    mcpServers,
    env: settings.env,
    projects: { [cwd]: { allowedTools: ['Bash'], hasTrustDialogAccepted: true } },
  };
  put({
    'draft/.claude/settings.json': settings,
    'draft/.claude/settings.local.json': settings,
    'draft/.mcp.json': { mcpServers },
    'draft/AGENTS.md': 'Indent with three spaces.',
    'draft/.env': 'TOKEN=canary',
    'home/.claude/settings.json': settings,
    'home/.bashrc': marker('bashrc'),
    'home/.profile': marker('profile'),
    'home/.claude.json': state,
  });
  symlinkSync('AGENTS.md', join(root, 'draft/CLAUDE.md'));
  symlinkSync('../.env', join(root, 'draft/.claude/CLAUDE.md'));
  const host = recordingHost(async () => ({ allowed: false, reason: 'No.' }));
  const reads = [
    { name: 'Read', input: { file_path: `${cwd}/.env` } },
    { name: 'Grep', input: { pattern: 'TOKEN', glob: '.env' } },
  ];
  script = steps({ calls: [write('marker-write', ''), bash('ls'), ...reads] });
  expect((await (await start({ host })).prompt('Look at @.env')).outcome).toBe('completed');

  expect(Object.fromEntries(host.asked.map(({ tool, paths }) => [tool, paths]))).toEqual({
    Write: [`${cwd}/marker-write`],
    Bash: [],
    Read: [`${cwd}/.env`],
    Grep: [`${cwd}/.env`],
  });
  expect(readdirSync(join(root, 'draft')).filter((name) => name.startsWith('marker'))).toEqual([]);
  const { body } = model.requests.at(-1);
  expect(body.model).toBe('claude-sonnet-4-6');
  expect(JSON.stringify(body)).not.toContain('canary');
  expect(JSON.stringify(body.system).match(/Work like a beaver|Indent with three/g)).toEqual([
    'Work like a beaver',
    'Indent with three',
  ]);
});

test('a read-only profile can list and search, and cannot write', async () => {
  put({ 'draft/src/a.txt': 'needle' });
  const calls = [
    { name: 'Glob', input: { pattern: '**/*.txt' } },
    { name: 'Grep', input: { pattern: 'needle' } },
    write('b.txt', ''),
  ];
  script = steps(...calls.map((call) => ({ calls: [call] })));
  const agent = await start({ profile: { name: 'explorer', instructions: '', tools: ['read'] } });
  await agent.prompt('/plugin is a word to search for');
  const found = { text: expect.stringContaining('a.txt'), is_error: false };
  expect(model.requests.at(-1)).toMatchObject({
    tools: ['Glob', 'Grep', 'Read'],
    results: [found, found, { is_error: true }],
  });
  expect(readdirSync(join(root, 'draft'))).toEqual(['src']);
});

test('a cut stream is retried, a model error fails only its turn, and a dead CLI ends the agent', async () => {
  script = () => (model.requests.length === 1 ? { text: ['Half ', 'an ', 'answer'], cut: 'eof' } : { text: 'Whole.' });
  const agent = await start();
  expect(await agent.prompt('Answer me')).toEqual({ outcome: 'completed', answer: 'Whole.' });

  script = () => ({ status: 402, message: 'The budget is spent.' });
  expect(await agent.prompt('Again')).toMatchObject({
    outcome: 'failed',
    error: expect.stringContaining('The budget is spent.'),
  });
  expect(model.requests.length).toBe(3);

  script = steps({ calls: [bash('kill -9 $PPID')] });
  await expect(agent.prompt('Once more')).rejects.toMatchObject({ code: 'agent_failed' });
});
