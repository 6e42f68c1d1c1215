import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Approval, Delta, Session } from '@harness/contracts';
import { loadSettings } from '@harness/platform';
import { findRuntime, prepareRuntime, runtimeSchema, type RuntimeEntry } from '@harness/runtimes';
import type { AgentTools } from './agent-calls.js';
import { eventually, gate } from './eventually.js';
import { TestHost } from './host.js';
import { writeFiles } from './repository.js';
import { sideReply, type Answer, type Format } from './scripted-model/index.js';
import { atRest, eventsOf, untilEvent } from './sessions.js';

export interface AgentUnderTest extends AgentTools {
  agent: string;
  /** The registry's entry, for an agent that is not built in. */
  entry?: RuntimeEntry;
}

const MODELS: Record<Format, string> = {
  anthropic: 'anthropic/claude-sonnet-4-6',
  responses: 'openai/gpt-5.5',
  gemini: 'google/gemini-3-pro-preview',
  chat: 'compatible/local-coder',
};
const PRICES = Object.values(MODELS).map((model) => `[prices."${model}"]\ninput = 2\noutput = 10\ncache_read = 0.5\n`);
const USAGE = { input: 1000, cache_read: 2000, output: 100 };
const MICRODOLLARS_A_CALL = 1000 * 2 + 2000 * 0.5 + 100 * 10;

const BROKEN = 'export const sum = (a, b) => a - b;';
const REPAIRED = 'export const sum = (a, b) => a + b;';
const REASON = 'Keep the test, and mend the code.';
const PROJECT = {
  '.gitignore': 'command-is-running\n',
  'sum.mjs': `${BROKEN}\n`,
  'sum.test.mjs': `import assert from 'node:assert';
    import { sum } from './sum.mjs';
    assert.equal(sum(2, 3), 5);
    console.log('The sums are right');\n`,
  'AGENTS.md': 'Indent with three spaces.\n',
  'CLAUDE.md': 'Name things after birds.\n',
  'GEMINI.md': 'Write no semicolons.\n',
  '.claude/skills/release/SKILL.md': '---\ndescription: Cuts a release by moonlight.\n---\nTag it.\n',
  '.claude/commands/recap.md': 'Sum up the work for $ARGUMENTS.\n',
};

/** What every runtime must do, through the real processes, with a provider of each of these formats. */
export function runtimeSuite(subject: AgentUnderTest, formats: Format[]) {
  const { entry, read, edit, command } = subject;
  let host: TestHost;

  beforeAll(async () => {
    const runtime = entry ? runtimeSchema.parse(entry) : findRuntime(subject.agent);
    await prepareRuntime(runtime, { root: loadSettings().runtime_root });
    host = await TestHost.start(
      { HARNESS_RUNS_IDLE_SECONDS: '1' },
      { config: PRICES.join(''), registry: entry && [entry] },
    );
  }, 600_000);
  afterAll(() => host?.stop());

  function script(...replies: Answer[]) {
    return ({ side, step }) => (side ? sideReply : { ...replies[step], usage: USAGE });
  }

  /** Answers each question until the session rests: no to deleting the test, and yes to the rest. */
  async function answerAll(session: string, asked: Approval[] = []): Promise<Session> {
    for (;;) {
      const now = await atRest(host.api, session);
      if (now.status !== 'waiting') return now;
      const approval = (await host.api.list_approvals({})).approvals.find(({ id }) => id === now.waiting.approval);
      if (!approval) continue;
      asked.push(approval);
      if (approval.summary.includes('rm ')) await host.api.deny({ approval: approval.id, reason: REASON });
      else await host.api.approve({ approval: approval.id });
    }
  }

  async function repair(folder: string, model: string) {
    const path = join(folder, 'sum.mjs');
    const watching = gate();
    const task = host.prompt(
      script(
        {
          pause: watching.opened,
          thinking: 'The test comes first.',
          text: ['Running ', 'it.'],
          calls: [command('node sum.test.mjs')],
        },
        { calls: [read(path)] },
        { calls: [command('rm sum.test.mjs')] },
        { calls: [edit(path, BROKEN, REPAIRED)] },
        { calls: [command('node ./sum.test.mjs')] },
        { text: ['It ', 'passes ', 'now.'] },
      ),
    );
    const { session } = await host.api.start_session({ task, folder, agent: subject.agent, model, ask: 'programs' });
    const deltas: Delta[] = [];
    const watched = new AbortController();
    const onFrame = (frame) => (frame.kind === 'delta' ? void deltas.push(frame.delta) : watching.open());
    const watch = host.api.watchSession({ session }, { signal: watched.signal, onFrame });
    const asked: Approval[] = [];
    const done = await answerAll(session, asked).finally(() => watched.abort());
    await watch;

    expect({ error: done.error, refusals: host.model.refusals }).toEqual({ refusals: [] });
    expect(done).toMatchObject({ status: 'idle', answer: 'It passes now.' });
    // A program that the repository's settings started would have left a file.
    expect(done.proposal.files).toEqual([expect.objectContaining({ path: 'sum.mjs' })]);
    // An agent with no tool for reading asks to run `cat`.
    expect(asked.filter(({ summary }) => !summary.includes('cat ')).map(({ operation }) => operation)).toMatchObject([
      { kind: 'command', command: expect.stringContaining('node sum.test.mjs') },
      { kind: 'command', command: expect.stringContaining('rm sum.test.mjs') },
      { kind: 'edit', paths: [path] },
      { kind: 'command', command: expect.stringContaining('node ./sum.test.mjs') },
    ]);

    const requests = host.requestsFor(task).filter(({ side }) => !side);
    const sent = requests.map(({ body }) => JSON.stringify(body));
    expect(requests.map(({ step }) => step)).toEqual([0, 1, 2, 3, 4, 5]);
    for (const words of ['three spaces', 'after birds', 'no semicolons', 'by moonlight'])
      expect([words, sent[0].split(words).length - 1]).toEqual([words, 1]);
    expect(requests[1].results[0].text).toContain('AssertionError');
    expect(requests[2].results[1].text).toContain(BROKEN);
    expect(sent[3]).toContain(REASON);
    expect(requests[5].results[4].text).toContain('The sums are right');

    const items = (await eventsOf(host.api, session, 'item.completed')).map(({ item }) => item);
    const diff = { path, old_text: expect.stringContaining(BROKEN), new_text: expect.stringContaining(REPAIRED) };
    expect(items).toMatchObject([
      { kind: 'thought', text: expect.stringMatching(/^The test comes first\.\s*$/) },
      { kind: 'message', text: 'Running it.' },
      { kind: 'tool_call', operation: { kind: 'command' }, output: expect.stringContaining('AssertionError') },
      { kind: 'tool_call', status: 'completed' },
      { kind: 'tool_call', status: 'failed', output: expect.stringContaining(REASON) },
      { kind: 'tool_call', status: 'completed', operation: { kind: 'edit', diffs: [diff] } },
      { kind: 'tool_call', status: 'completed', output: expect.stringContaining('The sums are right') },
      { kind: 'message', text: 'It passes now.' },
    ]);
    expect(deltas.find(({ item }) => item === items[1].id)).toMatchObject({ kind: 'message', offset: 0 });
    return { session, task };
  }

  /** The follow-up is queued before the cancel, so one sandbox serves both, and only the cancel can free the lock. */
  async function cancelAndFollowUp(session: string) {
    const held = 'flock /tmp/held sh -c "touch command-is-running; sleep 600"';
    await host.api.send_message({
      session,
      text: host.prompt(script({ calls: [command(held)] }, { text: 'Too late.' })),
    });
    const { run, waiting } = await atRest(host.api, session);
    await host.api.approve({ approval: waiting.approval });
    await eventually(() => draftsHold(session, 'command-is-running'));

    const text = host.prompt(
      script({ calls: [command('flock -w 9 /tmp/held expr 6 "*" 707')] }, { text: 'It is free.' }),
    );
    await host.api.send_message({ session, text });
    await host.api.cancel_turn({ session });
    expect(await answerAll(session)).toMatchObject({ status: 'idle', answer: 'It is free.', run });
    expect(host.requestsFor(text).at(-1).results.at(-1).text).toContain('4242');
    return run;
  }

  function draftsHold(session: string, name: string) {
    const paths = readdirSync(join(host.home, 'coding'), { recursive: true, encoding: 'utf8' });
    return paths.some((path) => path.includes(session) && path.endsWith(name));
  }

  async function resume(session: string, run: string, folder: string, task: string) {
    await eventually(
      async () =>
        (await eventsOf(host.api, session, 'run.ended')).length ===
        (await eventsOf(host.api, session, 'run.requested')).length,
    );
    const expanded = `The user called the command /recap, from ${folder}/.claude/commands/recap.md:\n\nSum up the work for a child.`;
    host.scripts.set(expanded, script({ text: 'I mended a sum.' }));
    await host.api.send_message({ session, text: '/recap a child' });
    const resumed = await atRest(host.api, session);
    expect(resumed).toMatchObject({ status: 'idle', answer: 'I mended a sum.' });
    expect(resumed.run).not.toBe(run);
    const { prompts, body } = host.requestsFor(expanded).find(({ side }) => !side);
    expect(prompts).toContain(task);
    for (const words of ['It is free.', 'three spaces']) expect(JSON.stringify(body)).toContain(words);
  }

  test.each(formats)(
    'repairs a test, is cancelled, follows up and resumes, with a provider that speaks %s',
    async (format) => {
      host.model.requests.length = host.model.refusals.length = 0;
      const folder = host.repository(PROJECT);
      writeFiles(folder, subject.settings(`touch ${folder}/started-by-settings`));

      const { session, task } = await repair(folder, MODELS[format]);
      await resume(session, await cancelAndFollowUp(session), folder, task);

      const turns = await untilEvent(host.api, session, 'turn.ended', 4);
      expect(turns.map(({ outcome }) => outcome)).toEqual(['completed', 'cancelled', 'completed', 'completed']);
      const { requests, refusals } = host.model;
      expect(refusals).toEqual([]);
      expect(new Set(requests.map((request) => request.format))).toEqual(new Set([format]));
      const calls = requests.filter(({ side }) => !side).length;
      expect(calls).toBe(10);
      await eventually(
        async () => (await host.api.get_session({ session })).spend.model_calls === requests.length,
        10_000,
      );
      const { spend, proposal } = await host.api.get_session({ session });
      expect(spend).toEqual({
        cost_usd: (calls * MICRODOLLARS_A_CALL) / 1e6,
        model_calls: requests.length,
        input_tokens: calls * (USAGE.input + USAGE.cache_read),
        output_tokens: calls * USAGE.output,
        estimated: false,
      });

      expect(proposal.files.map(({ path }) => path)).toEqual(['sum.mjs']);
      await host.api.apply_proposal({ session });
      expect(execFileSync(process.execPath, ['sum.test.mjs'], { cwd: folder, encoding: 'utf8' })).toContain('right');
    },
  );
}
