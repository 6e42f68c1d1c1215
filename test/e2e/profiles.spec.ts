import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { read } from '../support/agent-calls.js';
import { TestHost } from '../support/host.js';
import { git } from '../support/repository.js';
import { atRest, eventsOf, followUp, runTask, untilEvent } from '../support/sessions.js';

const FILE_TOOLS = ['delete_file', 'edit_file', 'list_files', 'read_file', 'search_files', 'write_file'];

let host: TestHost;

beforeAll(async () => {
  host = await TestHost.start({ HARNESS_RUNS_IDLE_SECONDS: '1' });
});
afterAll(() => host?.stop());

function project() {
  const folder = host.repository({ 'a.sh': 'one\ntwo\n', 'b.txt': 'old\n', '.env': 'TOKEN=canary\n' });
  chmodSync(join(folder, 'a.sh'), 0o755);
  symlinkSync('.env', join(folder, 'notes.txt'));
  symlinkSync('/etc', join(folder, 'out'));
  git(folder, 'add', '--all');
  return folder;
}

/** Gives these answers in order, and returns what was asked. */
async function answer(session: string, ...approve: boolean[]) {
  const asked = [];
  for (const approved of approve) {
    const { waiting, error } = await atRest(host.api, session);
    expect({ error, waiting }).toEqual({ waiting: expect.anything() });
    const { approval } = waiting;
    const { summary, reason } = (await host.api.list_approvals({})).approvals.find(({ id }) => id === approval);
    asked.push(`${summary}: ${reason}`);
    await (approved ? host.api.approve({ approval }) : host.api.deny({ approval, reason: 'Leave it.' }));
  }
  return asked;
}

const resultsOf = (task) =>
  host
    .requestsFor(task)
    .at(-1)
    .results.map(({ text }) => text);

describe.each([
  { agent: 'claude-code', prefix: 'mcp__harness__', own: ['Read'] },
  { agent: 'claude-acp', prefix: 'mcp__harness__', own: [] },
  { agent: 'codex', prefix: '', own: [] },
])('a delegate on $agent', ({ agent, prefix, own }) => {
  const call = (name, input) => ({ calls: [{ name: prefix + name, input }] });
  const offered = [...own, ...FILE_TOOLS.map((name) => prefix + name)];

  test('works through host tools, and each replacement, deletion and credential needs a decision', async () => {
    const folder = project();
    const task = host.prompt(
      { text: 'Looking.', ...call('read_file', { path: 'a.sh' }) },
      call('edit_file', { path: 'a.sh', old_text: 'two', new_text: '$& 2' }),
      call('write_file', { path: 'new/é.txt', content: 'first\n' }),
      call('write_file', { path: 'new/é.txt', content: 'second\n' }),
      call('write_file', { path: 'b.txt', content: 'lost\n' }),
      call('delete_file', { path: 'b.txt' }),
      call('read_file', { path: 'notes.txt' }),
      call('search_files', { pattern: 'TOKEN|sec.nd' }),
    );
    const { session } = await host.api.start_session({ task, folder, agent, profile: 'delegate' });

    expect(await answer(session, true, false, true, false)).toEqual([
      'Edit new/é.txt: This replaces all that a file holds.',
      'Edit b.txt: This replaces all that a file holds.',
      'Delete b.txt: This deletes a file that the agent did not create.',
      `Read notes.txt, .env: ${folder}/.env may hold credentials.`,
    ]);
    const { status, proposal } = await atRest(host.api, session);
    expect([status, proposal.files.map(({ path }) => path)]).toEqual(['idle', ['a.sh', 'b.txt', 'new/é.txt']]);
    expect(host.requestsFor(task)[0].tools.toSorted()).toEqual(offered);
    const refused = 'The user refused: Leave it.';
    const results = ['one\ntwo', 'Edited a.sh.', 'Created new/é.txt.', 'Replaced new/é.txt.', refused];
    results.push('Deleted b.txt.', refused, 'new/é.txt:1:second');
    expect(resultsOf(task)).toEqual(results);
    const items = (await eventsOf(host.api, session, 'item.completed')).map(({ item }) => item.text ?? item.output);
    expect(items.map((text) => text.trim())).toEqual(['Looking.', ...results, 'Done.']);

    await host.api.apply_proposal({ session });
    expect(readFileSync(join(folder, 'a.sh'), 'utf8')).toBe('one\n$& 2\n');
    expect(statSync(join(folder, 'a.sh')).mode & 0o100).toBe(0o100);

    // A resumed conversation has the same tools, and a cancel withdraws a host tool's question.
    await untilEvent(host.api, session, 'run.ended');
    const again = host.prompt(call('delete_file', { path: 'a.sh' }));
    expect((await followUp(host.api, session, again)).status).toBe('waiting');
    expect(host.requestsFor(again)[0].prompts).toContain(task);
    expect(host.requestsFor(again)[0].tools.toSorted()).toEqual(offered);
    await host.api.cancel_turn({ session });
    expect((await untilEvent(host.api, session, 'turn.ended', 2))[1].outcome).toBe('cancelled');
    expect((await host.api.list_approvals({})).approvals).toEqual([]);
    expect((await atRest(host.api, session)).proposal?.files ?? []).toEqual([]);
  });
});

test('host tools refuse bad input and whatever lies outside the project, and say what to change', async () => {
  const folder = project();
  const cases = [
    ['read_file', { path: 'out/passwd' }, 'outside the project'],
    ['write_file', { path: '../x', content: '' }, 'outside the project'],
    ['write_file', { path: '.git/config', content: '' }, 'belongs to git'],
    ['write_file', { path: 'a\0b', content: '' }, 'NUL'],
    ['read_file', { path: 'missing' }, 'There is no file'],
    ['edit_file', { path: 'a.sh', old_text: 'o', new_text: '' }, 'occurs 2 times'],
    ['edit_file', { path: 'b.txt', old_text: 'old', new_text: '' }, 'unattended'],
    ['search_files', { pattern: '(' }, 'Unmatched'],
    ['search_files', { pattern: 'T', path: 'notes.txt' }, 'may hold credentials'],
    ['list_files', {}, '.env\na.sh\nb.txt'],
    ['write_file', { path: '-big', content: `${'x'.repeat(99)}\n`.repeat(500) }, 'Created'],
    ['read_file', { path: '-big' }, 'Go on with first_line 401'],
  ] as const;
  const task = host.prompt(...cases.map(([name, input]) => ({ calls: [{ name: `mcp__harness__${name}`, input }] })));
  const done = await runTask(host.api, { task, folder, agent: 'claude-code', profile: 'delegate', unattended: true });

  expect(resultsOf(task)).toEqual(cases.map(([, , words]) => expect.stringContaining(words)));
  expect(done.proposal.files.map(({ path }) => path)).toEqual(['-big']);
});

test("a delegate's own tools read plain files of the project, and do nothing else", async () => {
  const folder = project();
  const task = host.prompt(
    ...['b.txt', '.env', 'notes.txt', 'out/passwd'].map((name) => read(join(folder, name))),
    { calls: [{ name: 'Bash', input: { command: 'touch made' } }] },
    { calls: [{ name: 'Write', input: { file_path: join(folder, 'made'), content: '' } }] },
  );
  const done = await runTask(host.api, { task, folder, agent: 'claude-code', profile: 'delegate' });

  expect([done.status, done.proposal]).toEqual(['idle', undefined]);
  const words = ['old', ...Array(3).fill("Use the host's file tools"), 'No such tool', 'No such tool'];
  expect(resultsOf(task)).toEqual(words.map((each) => expect.stringContaining(each)));
});

test('a reviewer is offered only reading, and is asked before it follows a link to credentials', async () => {
  const folder = project();
  const task = host.prompt(read(join(folder, 'notes.txt')));
  const { session } = await host.api.start_session({ task, folder, agent: 'claude-code', profile: 'reviewer' });

  expect(await answer(session, false)).toEqual([`Read notes.txt: ${folder}/.env may hold credentials.`]);
  await atRest(host.api, session);
  expect(host.requestsFor(task)[0].tools.toSorted()).toEqual(['Glob', 'Grep', 'Read']);
  expect(resultsOf(task)).toEqual(['The user refused: Leave it.']);
});

test.each(['reviewer', 'explorer'])('codex refuses the profile %s before a session starts', async (profile) => {
  const before = await host.api.list_sessions({ all: true });
  await expect(host.api.start_session({ task: 'Look', agent: 'codex', profile })).rejects.toMatchObject({
    code: 'unsupported_profile',
    message: expect.stringContaining(`codex cannot take the profile "${profile}"`),
  });
  expect((await host.api.list_sessions({ all: true })).sessions.length).toBe(before.sessions.length);
});
