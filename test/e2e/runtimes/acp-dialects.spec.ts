import { join } from 'node:path';
import { claudeTools, geminiTools } from '../../support/agent-calls.js';
import { eventually } from '../../support/eventually.js';
import { TestHost } from '../../support/host.js';
import { atRest, followUp, runTask } from '../../support/sessions.js';

let host: TestHost;

beforeAll(async () => {
  host = await TestHost.start();
});
afterAll(() => host?.stop());
afterEach(() => expect(host.model.refusals).toEqual([]));

const pending = async (id) => (await host.api.list_approvals({})).approvals.find((approval) => approval.id === id);

describe.each([
  {
    agent: 'claude-acp@0.23.1',
    model: 'anthropic/claude-sonnet-4-6',
    tools: claudeTools,
    search: { name: 'Grep', input: { pattern: 'TOKEN', glob: 'ca.key', output_mode: 'content' } },
    readers: ['Glob', 'Grep', 'Read'],
  },
  {
    agent: 'gemini-acp',
    model: 'google/gemini-2.5-pro',
    tools: geminiTools,
    search: { name: 'grep_search', input: { pattern: 'TOKEN', include_pattern: 'ca.key' } },
    readers: ['glob', 'grep_search', 'list_directory', 'read_file'],
  },
])('$agent', ({ agent, model, tools, search, readers }) => {
  test('each message gets its own answer after a model error, and after a cancel in a model call or a question', async () => {
    const failing = host.prompt({ status: 400, message: 'Not this time.' });
    const { session, ...failed } = await runTask(host.api, { task: failing, agent, model });
    expect(failed).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('Not this time.') } });
    const answers = async (text) =>
      expect((await followUp(host.api, session, host.prompt({ text }))).answer).toBe(text);
    await answers('One.');

    const slow = host.prompt(({ closed }) => ({ pause: closed }));
    await host.api.send_message({ session, text: slow });
    const request = await eventually(() => host.requestsFor(slow)[0] ?? false);
    await host.api.cancel_turn({ session });
    await request.closed;
    await answers('Two.');

    await followUp(host.api, session, host.prompt({ calls: [tools.command('cat ca.key')] }));
    await host.api.cancel_turn({ session });
    await answers('Three.');
    expect(JSON.stringify(host.model.requests.at(-1).body)).toMatch(/One\..*Two\./);
  });

  test('a reader in a subfolder gets only reading tools, can read a skill, and reads no credential unasked', async () => {
    const root = host.repository({ 'app/ca.key': 'TOKEN=canary\n', '.agents/skills/tidy/SKILL.md': 'Sweep twice.\n' });
    const folder = join(root, 'app');
    const calls = [tools.read(join(folder, 'ca.key')), search, tools.read(join(root, '.agents/skills/tidy/SKILL.md'))];
    const task = '/memory is a word in @ca.key';
    host.scripts.set(`Message: ${task}`, ({ step }) => (step === 0 ? { calls } : { text: 'Read.' }));
    const done = await runTask(host.api, { task, folder, agent, model, profile: 'explorer', unattended: true });

    expect(done.answer).toBe('Read.');
    const { tools: offered, results, body } = host.requestsFor(`Message: ${task}`).at(-1);
    expect(offered.toSorted()).toEqual(readers);
    expect(results.filter(({ text }) => text.includes('may hold credentials'))).toHaveLength(2);
    expect(JSON.stringify(results)).toContain('Sweep twice.');
    expect(JSON.stringify(body)).not.toContain('canary');
  });
});

test("Gemini's approval shows the folder of a command, and an @ in instructions stays text", async () => {
  const folder = host.repository({ 'GEMINI.md': 'Use @scope/name and @docs/style.md.\n', 'lib/a.txt': '' });
  const input = { command: 'ls', dir_path: 'lib', description: 'Lists [in here]' };
  const task = host.prompt({ calls: [{ name: 'run_shell_command', input }] });
  const { session, waiting } = await runTask(host.api, { task, folder, agent: 'gemini-acp', ask: 'programs' });

  expect((await pending(waiting.approval)).operation).toMatchObject({
    tool: 'run_shell_command',
    command: 'ls',
    cwd: join(folder, 'lib'),
  });
  await host.api.approve({ approval: waiting.approval });
  await atRest(host.api, session);
  const { body, results } = host.requestsFor(task).at(-1);
  expect(results[0].text).toContain('a.txt');
  expect(JSON.stringify(body)).toContain('Use @scope/name and @docs/style.md.');
});
