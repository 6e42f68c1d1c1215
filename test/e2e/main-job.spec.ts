import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, edit, read, write } from '../support/agent-calls.js';
import { launchBrowser } from '../support/browser.js';
import { TestHost } from '../support/host.js';
import { connectMcp } from '../support/mcp-client.js';
import { git, writeFiles } from '../support/repository.js';
import { atRest, runTask, timeline, untilEvent } from '../support/sessions.js';

let host: TestHost;
let mcp;
let browser;
let page;

const textOf = (folder, path) => readFileSync(join(folder, path), 'utf8');
const lines = (first, last) => `${first}\na\nb\nc\nd\ne\nf\ng\nh\n${last}\n`;

beforeAll(async () => {
  [host, browser] = await Promise.all([TestHost.start({}, { key: false }), launchBrowser()]);
  mcp = await connectMcp(host.url, (await host.json('token', 'create', '--role', 'client')).token);
  page = await browser.newPage();
  await page.goto((await host.json('open')).url);
});

afterAll(() => Promise.all([mcp?.client.close(), browser?.close(), host?.stop()]));

test('with no key a task is refused, and the same request works once the key is set', async () => {
  const task = { task: host.prompt({ text: 'Hello.' }), request_id: 'first' };
  await expect(mcp.call('run_task', task)).rejects.toMatchObject({
    code: 'no_key',
    message: expect.stringContaining('harness auth set anthropic'),
  });

  expect(await host.cli(['auth', 'set', 'anthropic'], { input: `\ufeff${host.model.key}\r\n` })).toMatchObject({
    code: 0,
  });

  expect(await mcp.call('run_task', { ...task, wait_seconds: 50 })).toMatchObject({
    status: 'idle',
    answer: 'Hello.',
    note: expect.stringContaining('the draft started empty'),
  });
});

test('a task over MCP becomes a patch that the user applies, and a follow-up goes on from there', async () => {
  const folder = host.repository({ 'notes.txt': lines('top', 'bottom'), 'staged.txt': 'old\n' });
  writeFiles(folder, { 'notes.txt': lines('my top', 'bottom'), 'staged.txt': 'new\n', 'untracked.txt': 'mine\n' });
  git(folder, 'add', 'staged.txt');
  const before = { status: git(folder, 'status', '--porcelain'), diff: git(folder, 'diff', 'HEAD') };
  const task = host.prompt(
    bash('git status --porcelain && git log --format=%s'),
    read(join(folder, 'notes.txt')),
    edit(join(folder, 'notes.txt'), 'bottom', "the agent's bottom"),
    write(join(folder, '.npmrc'), 'fund=false\n'),
    { text: ['All ', 'done.'] },
  );

  const asked = await mcp.call('run_task', { task, folder, wait_seconds: 50 });
  const { session } = asked;
  expect(asked).toMatchObject({
    status: 'waiting',
    waiting: { kind: 'edit', summary: expect.stringContaining('.npmrc') },
  });
  expect(host.requestsFor(task).at(-1).results[0].text).toBe(`${before.status.trimStart()}Start`);

  await page.goto(asked.waiting.url);
  const card = page.getByRole('article');
  expect(await card.textContent()).toContain('fund=false');
  await card.getByRole('button', { name: 'Approve' }).click();
  await card.waitFor({ state: 'detached' });

  const done = await mcp.call('get_session', { session: session.slice(0, 8), wait_seconds: 50 });
  expect(done).toMatchObject({
    status: 'idle',
    answer: 'All done.',
    spend: { cost_usd: 0.003, model_calls: 5, input_tokens: 500, output_tokens: 100, estimated: false },
    proposal: {
      partial: false,
      files: [
        { path: '.npmrc', change: 'added' },
        { path: 'notes.txt', change: 'modified' },
      ],
    },
  });
  const { patch } = await mcp.call('read_proposal', { session });
  expect(patch).toContain("-bottom\n+the agent's bottom\n");
  expect(patch).not.toContain('my top');
  expect({ status: git(folder, 'status', '--porcelain'), diff: git(folder, 'diff', 'HEAD') }).toEqual(before);

  writeFiles(folder, { 'notes.txt': lines('my newer top', 'bottom') });
  await host.json('proposal', 'apply', session, '--digest', done.proposal.digest);
  expect(textOf(folder, 'notes.txt')).toBe(lines('my newer top', "the agent's bottom"));
  expect(git(folder, 'status', '--porcelain')).toBe(' M notes.txt\nM  staged.txt\n?? .npmrc\n?? untracked.txt\n');

  const text = host.prompt(write(join(folder, 'second.txt'), 'two\n'), { text: 'Added.' });
  await mcp.call('send_message', { session, text });
  const second = await mcp.call('get_session', { session, wait_seconds: 50 });
  expect(second).toMatchObject({ answer: 'Added.', run: done.run, proposal: { files: [{ path: 'second.txt' }] } });
  expect(host.requestsFor(text)[0].prompts).toEqual([task, text]);

  const requested = await mcp.call('request_apply', { session, digest: second.proposal.digest });
  expect(requested.waiting.kind).toBe('apply');
  expect(existsSync(join(folder, 'second.txt'))).toBe(false);
  await card.getByText('second.txt').first().waitFor();
  await card.getByRole('button', { name: 'Approve' }).click();
  await untilEvent(host.api, session, 'proposal.applied', 2);
  expect(textOf(folder, 'second.txt')).toBe('two\n');

  const events = await timeline(host.api, session);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
  expect(
    events
      .map(({ type }) => type)
      .filter((type) => type.startsWith('approval.'))
      .slice(0, 4),
  ).toEqual(['approval.requested', 'approval.decided', 'approval.delivered', 'approval.returned']);
});

test("a refusal in the inbox reaches the model with its reason, and the agent's markup stays text", async () => {
  const markup = '<img src=x onerror="document.title=1">';
  const task = host.prompt(bash(`cat .env # ${markup} \u202e`), { text: 'I went without it.' });
  const { session } = await runTask(host.api, { task, folder: host.repository() });

  const card = page.getByRole('article');
  expect(await card.textContent()).toContain(`${markup} \\u{202E}`);
  expect(await card.locator('img').count()).toBe(0);
  await card.getByLabel('Reason for refusing').fill('Use the example file.');
  await card.getByRole('button', { name: 'Refuse' }).click();
  await card.waitFor({ state: 'detached' });

  expect(await atRest(host.api, session)).toMatchObject({ status: 'idle', answer: 'I went without it.' });
  const last = host.requestsFor(task).at(-1);
  expect(last.results).toMatchObject([{ is_error: true }]);
  expect(JSON.stringify(last.body.messages)).toContain('Use the example file.');
});
