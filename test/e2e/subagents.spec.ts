import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSettings } from '@harness/platform';
import { findRuntime, prepareRuntime } from '@harness/runtimes';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { sideReply } from '../support/scripted-model/index.js';
import { atRest, eventsOf, timeline } from '../support/sessions.js';

let host: TestHost;

const call = (name, input) => ({ calls: [{ name, input }] });
const program = (code) => call('execute', { code });
const NEVER = { pause: new Promise(() => {}) };
/** For programs: starts a native child, and gives a failure's code and message in place of throwing it. */
const PRELUDE = `const start = (task, options) => delegate(task, { agent: 'native', ...options });
  const caught = (work) => work.catch((error) => error.code + ': ' + error.message);`;

/** The task of a native agent that runs this program and answers with what it returned, as JSON. */
function running(code) {
  const body = `${PRELUDE} return JSON.stringify(await (async () => { ${code} })());`;
  return host.prompt(({ step, results }) => (step === 0 ? program(body) : { text: results[0].text }));
}

async function start(code, options = {}) {
  const input = { task: running(code), agent: 'native', folder: host.repository({ 'a.txt': 'one\n' }), ...options };
  return (await host.api.start_session(input)).session;
}

async function resultOf(session) {
  const { status, answer, error } = await atRest(host.api, session);
  expect({ status, error }).toEqual({ status: 'idle' });
  return JSON.parse(answer);
}

const statuses = async (session) => (await host.api.get_session({ session })).agents.map(({ status }) => status);

describe('with the default slots', () => {
  beforeAll(async () => {
    const root = loadSettings().runtime_root;
    await Promise.all(['claude-code', 'codex'].map((agent) => prepareRuntime(findRuntime(agent), { root })));
    host = await TestHost.start();
  }, 600_000);
  afterAll(() => host?.stop());

  test('a parent delegates to Claude Code and Codex in parallel, with lanes and one budget', async () => {
    const arrived = [gate(), gate()];
    /** Neither is answered until both have called the model. */
    const child = (index, prefix, path) =>
      host.prompt(async ({ side, step, results }) => {
        if (side) return sideReply;
        arrived[index].open();
        await Promise.all(arrived.map(({ opened }) => opened));
        if (step === 0) return call(`${prefix}read_file`, { path: 'plan.txt' });
        if (step === 1)
          return call(`${prefix}write_file`, { path, content: `${/Plan \w+/.exec(results[0].text)[0]}\n` });
        return { text: `Wrote ${path}.` };
      });
    const task = running(`
      await files.write('plan.txt', 'Plan B');
      const agents = await Promise.all([
        delegate('${child(0, 'mcp__harness__', 'claude.txt')}', { agent: 'claude-code' }),
        delegate('${child(1, '', 'codex.txt')}', { agent: 'codex' }),
      ]);
      const results = await wait_agents(agents);
      const patch = await diff_agent(agents[0]);
      return { results, patch, merged: await merge_agent(agents[0]) };`);
    const folder = host.repository();

    const { code, stdout } = await host.cli(['run', task, '--agent', 'native', '--folder', folder]);
    expect(code).toBe(0);
    expect(stdout).toContain('[claude-code-1] Wrote claude.txt.\n');
    expect(stdout).toContain('[codex-2] • Edit codex.txt\n');

    const [{ session }] = (await host.api.list_sessions({})).sessions;
    const parent = await host.api.get_session({ session, lines: 100 });
    const { results, patch, merged } = JSON.parse(parent.answer);
    expect(results).toMatchObject(
      ['claude.txt', 'codex.txt'].map((path) => ({
        status: 'idle',
        answer: `Wrote ${path}.`,
        proposal: { files: [{ path, change: 'added' }] },
      })),
    );
    expect(patch).toContain('+Plan B');
    expect(merged).toEqual([{ path: 'claude.txt', change: 'added' }]);
    expect(parent.agents.map(({ lane }) => lane)).toEqual(['claude-code-1', 'codex-2']);
    expect(parent.progress).toContain('[codex-2] message: Wrote codex.txt.');
    const items = (await timeline(host.api, results[1].session)).filter(({ type }) => type === 'item.completed');
    expect(new Set(items.map(({ lane }) => lane))).toEqual(new Set(['main', 'claude-code-1', 'codex-2']));
    const own = (await host.cli(['events', results[1].session])).stdout;
    expect([own.includes('\nWrote codex.txt.'), own.includes('claude')]).toEqual([true, false]);
    expect(results.map(({ spend }) => spend.output_tokens)).toEqual([60, 60]);
    expect(parent.spend.output_tokens).toBe(60 + 60 + 40);

    const { session: codex, proposal } = results[1];
    const refusal = { code: 'wrong_state', message: expect.stringContaining("only into its parent's draft") };
    await expect(host.api.apply_proposal({ session: codex })).rejects.toMatchObject(refusal);
    await expect(host.api.request_apply({ session: codex, digest: proposal.digest })).rejects.toMatchObject(refusal);
    await expect(host.api.revert_proposal({ session: results[0].session })).rejects.toMatchObject(refusal);
    await host.api.apply_proposal({ session });
    expect(readdirSync(folder).sort()).toEqual(['.git', 'README.md', 'claude.txt', 'plan.txt']);
    expect(readFileSync(join(folder, 'claude.txt'), 'utf8')).toBe('Plan B\n');
  });

  test('bad arguments are errors that the program catches, and start nothing', async () => {
    const code = `return Promise.all([
      start('Go', { agent: 'nobody' }), start('Go', { profile: 'builder' }), start(' '),
      start('Go', { agent: 'codex', profile: 'reviewer' }), wait_agents(['0123456789abcdef']),
    ].map(caught));`;
    const session = await start(code, { profile: 'delegate' });
    const codes = (await resultOf(session)).map((text) => text.split(':')[0]);
    expect(codes).toEqual(['unknown_agent', 'forbidden', 'empty_task', 'unsupported_profile', 'not_found']);
    expect(await statuses(session)).toEqual([]);
  });

  test("a child's question shows on the root, a conflict writes nothing, and the child takes another message", async () => {
    const writes = running(`await files.write('a.txt', 'child\\n'); return files.write('b.txt', 'b');`);
    const session = await start(`
      const child = await start('${writes}');
      await wait_agents([child]);
      await files.write('a.txt', 'parent\\n');
      const conflict = await caught(merge_agent(child));
      await send_agent(child, '${running(`return files.read('a.txt')`)}');
      return [conflict, await files.list(), (await wait_agents([child]))[0].answer];`);
    const { status, waiting } = await atRest(host.api, session);
    expect([status, waiting.summary]).toEqual(['waiting', 'Edit a.txt']);
    await host.api.approve({ approval: waiting.approval });
    expect(await resultOf(session)).toEqual([expect.stringMatching(/^conflict: .* a\.txt\./), ['a.txt'], '"child\\n"']);
  });

  test("a child stops at its own budget, and asks when its parent's is short", async () => {
    const task = host.prompt(program('return 1'), program('return 2'), { text: 'Done at last.' });
    const code = `
      const [limited] = await wait_agents([await start('${task}', { budget: { max_model_calls: 1 } })]);
      const [free] = await wait_agents([await start('${task}')]);
      return [limited.status, limited.error.code, free.answer];`;
    const session = await start(code, { budget: { max_model_calls: 4 } });
    await host.api.approve({ approval: (await atRest(host.api, session)).waiting.approval });
    expect(await resultOf(session)).toEqual(['failed', 'budget_exhausted', 'Done at last.']);
    expect(await eventsOf(host.api, session, 'approval.requested')).toMatchObject([
      { operation: { account: session } },
    ]);
  });

  test('stopping a session stops its whole tree', async () => {
    const stuck = host.prompt(NEVER);
    const session = await start(
      `await wait_agents([await start('${running(`await wait_agents([await start('${stuck}')])`)}')])`,
    );
    await eventually(() => host.requestsFor(stuck).length > 0);
    expect(await host.api.stop_session({ session })).toMatchObject({ status: 'stopped' });
    const ends = (await timeline(host.api, session)).filter(({ type }) =>
      ['run.ended', 'session.stopped'].includes(type),
    );
    expect(ends).toHaveLength(6);
    expect(ends.at(-1)).toMatchObject({ type: 'session.stopped', lane: 'main' });
  });
});

describe('with one slot and room for one sandbox', () => {
  beforeAll(async () => {
    host = await TestHost.start({ HARNESS_RUNS_SLOTS: '1', HARNESS_RUNS_ALIVE: '1' });
  });
  afterAll(() => host?.stop());

  test('waiting parents starve no child, down to the depth at which delegating is refused', async () => {
    let task = running(`return caught(start('Go'))`);
    const relay = () => `return JSON.parse((await wait_agents([await start('${task}')]))[0].answer)`;
    for (let depth = 2; depth > 0; depth--) task = running(relay());
    expect(await resultOf(await start(relay()))).toMatch(/^forbidden: Sub-agents nest at most 3 deep/);
  });

  test("fan-out is bounded, and children are cancelled one by one or with their parent's turn", async () => {
    const session = await start(`
      const all = await Promise.all(Array.from({ length: 17 }, () => caught(start('Go', { workspace: 'empty' }))));
      await cancel_agent(all[0]);
      return [all[16], (await wait_agents([all[0]]))[0].note];`);
    expect(await resultOf(session)).toEqual([expect.stringMatching(/^queue_full/), 'The last turn was cancelled.']);
    expect(await statuses(session)).toEqual(Array(16).fill('idle'));
    expect(await eventsOf(host.api, session, 'run.requested')).toHaveLength(1);
  });

  test("cancelling a parent's turn cancels its child's", async () => {
    const stuck = host.prompt(NEVER);
    const session = await start(`await wait_agents([await start('${stuck}')])`);
    await eventually(() => host.requestsFor(stuck).length > 0);
    expect(await host.api.cancel_turn({ session })).toMatchObject({ status: 'idle' });
    await eventually(async () => expect(await statuses(session)).toEqual(['idle']));
  });
});

describe('when the runner is killed after a call has had its effect, and before that is on record', () => {
  beforeAll(async () => {
    host = await TestHost.start({ HARNESS_FAULT_POINTS: 'executed:0,executed:2' });
  });
  afterAll(() => host?.stop());

  test('the replay finds its child, waits for it again, and merges once', async () => {
    // The child's first call kills the runner too, while its parent waits.
    const task = running(`await files.list(); return files.write('b.txt', 'b');`);
    const session = await start(`
      const child = await start('${task}');
      const [{ answer }] = await wait_agents([child]);
      return [answer, await merge_agent(child)];`);
    expect(await resultOf(session)).toEqual(['"Created b.txt."', [{ path: 'b.txt', change: 'added' }]]);
    expect(await statuses(session)).toEqual(['idle']);
    expect(await eventsOf(host.api, session, 'proposal.applied')).toHaveLength(1);
    const reclaimed = (await timeline(host.api, session)).filter(({ type }) => type === 'run.reclaimed');
    expect(reclaimed.filter(({ lane }) => lane === 'main')).toHaveLength(3);
  });
});
