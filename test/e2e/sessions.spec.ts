import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand } from '../support/processes.js';
import { writeFiles } from '../support/repository.js';
import { atRest, eventsOf, followUp, runTask, timeline, untilEvent } from '../support/sessions.js';

let host: TestHost;

const draftOf = (session) => join(host.home, 'coding/drafts', session);
const outcomesOf = async (session) => (await eventsOf(host.api, session, 'turn.ended')).map(({ outcome }) => outcome);

beforeAll(async () => {
  host = await TestHost.start({
    HARNESS_RUNS_IDLE_SECONDS: '2',
    HARNESS_RUNS_LEASE_SECONDS: '4',
    HARNESS_FOLDER_MAX_FILES: '20',
  });
});

afterAll(() => host?.stop());

test('bad input is refused with its cause and the next step, and starts and charges nothing', async () => {
  const large = host.repository();
  writeFiles(large, Object.fromEntries(Array.from({ length: 30 }, (_each, n) => [`${n}.txt`, ''])));
  const cases: [object, string, RegExp][] = [
    [{ folder: join(host.roots, 'absent') }, 'folder_missing', /absent/],
    [{ folder: '/usr/share' }, 'folder_not_allowed', /workspace.roots/i],
    [{ folder: large }, 'folder_too_large', /max_files/],
    [{ agent: 'nobody' }, 'unknown_agent', /claude-acp/],
    [{ profile: 'boss' }, 'unknown_profile', /builder/],
    [{ model: 'anthropic/claude-imaginary' }, 'unpriced_model', /config\.toml/],
    [{ task: ' \n\u200b' }, 'empty_task', /Say what/],
    [{ task: undefined }, 'invalid_input', /^task: is required/],
    [{ task: 'x'.repeat(100_001) }, 'invalid_input', /at most 100000 characters/],
    [{ task: 'x'.repeat(2_000_000) }, 'too_large', /at most 1048576 bytes/],
    [{ budget: { max_cost_usd: -1 } }, 'invalid_input', /^budget\.max_cost_usd/],
    [{ fodler: '/tmp' }, 'invalid_input', /fodler/],
  ];
  for (const [input, code, message] of cases) {
    await expect(host.api.start_session({ task: 'Do it.', ...input })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  }
  await expect(host.api.get_session({ session: 'no\0such' })).rejects.toMatchObject({ code: 'invalid_input' });
  await expect(host.api.get_session({ session: '%' })).rejects.toMatchObject({ code: 'not_found' });
  expect(await host.api.list_sessions({ all: true })).toEqual({ sessions: [], next_cursor: null });
  expect(await host.json('spend')).toEqual({ days: [], sessions: [] });
  expect(host.model.requests).toEqual([]);
});

test('messages queue behind a turn, and one that interrupts ends it and goes first', async () => {
  const running = longCommand();
  const [task, queued, urgent] = [host.prompt(bash(running.command)), host.prompt({ text: 'Last.' }), host.prompt()];
  const { session } = await host.api.start_session({ task });
  await eventually(() => running.isRunning());

  expect(await host.api.send_message({ session, text: queued })).toMatchObject({
    status: 'running',
    note: expect.stringContaining('Messages waiting for their turn: 1'),
  });
  await host.api.send_message({ session, text: urgent, interrupt: true });

  expect(await atRest(host.api, session)).toMatchObject({ status: 'idle', answer: 'Last.' });
  expect(running.isRunning()).toBe(false);
  expect(await outcomesOf(session)).toEqual(['cancelled', 'completed', 'completed']);
  expect(host.requestsFor(queued)[0].prompts.slice(-2)).toEqual([urgent, queued]);
});

test('cancelling withdraws a pending approval, a late approve gets 409, and the conversation stays', async () => {
  const { session, waiting } = await runTask(host.api, { task: host.prompt(bash('touch ran; cat .env')) });

  expect(await host.json('cancel', session)).toMatchObject({ status: 'idle' });
  const late = await fetch(`${host.url}/api/v1/approvals/${waiting.approval}/approve`, {
    method: 'POST',
    headers: { authorization: `Bearer ${host.ownerToken}` },
  });
  expect([late.status, (await late.json()).error.code]).toEqual([409, 'already_decided']);
  await eventually(async () => (await host.api.list_approvals({})).approvals.length === 0);

  const next = await followUp(host.api, session, host.prompt({ text: 'Still here.' }));
  expect([next.answer, next.proposal]).toEqual(['Still here.', undefined]);
});

test('an approval is bound to its digest, works once, and of two racing answers one wins', async () => {
  const command = `echo ran >> count.txt # ${'x'.repeat(5000)}`;
  const task = host.prompt(bash(`${command}1`), bash(`${command}1`), bash(`${command}2`));
  const { session } = await runTask(host.api, { task, ask: 'programs' });
  const pending = async () => {
    await atRest(host.api, session);
    return (await host.api.list_approvals({})).approvals[0];
  };

  const first = await pending();
  expect(first.operation.command).toBe(`${command}1`);
  const answers = await Promise.allSettled(
    [1, 2].map(() => host.api.approve({ approval: first.id, digest: first.digest })),
  );
  expect(answers.map((answer) => answer.reason?.code ?? answer.value.status)).toEqual(
    expect.arrayContaining(['already_decided', 'approved']),
  );

  const again = await pending();
  expect([again.id === first.id, again.digest === first.digest]).toEqual([false, true]);
  expect(await host.json('inbox', 'deny', again.id, '--reason', 'Once is enough.')).toMatchObject({
    status: 'denied',
    decision: { by: 'owner', reason: 'Once is enough.' },
  });

  const other = await pending();
  await expect(host.api.approve({ approval: other.id, digest: first.digest })).rejects.toMatchObject({
    code: 'digest_mismatch',
  });
  await host.api.deny({ approval: other.id });
  await atRest(host.api, session);
  expect((await host.api.read_proposal({ session })).patch).toMatch(/@@ -0,0 \+1 @@\n\+ran\n$/);
});

test('stopping ends a detached writer before the proposal is taken, and can be repeated', async () => {
  const running = longCommand();
  const writer = `setsid sh -c 'while :; do echo x >> log.txt; sleep 0.01; done' >/dev/null 2>&1 &`;
  const task = host.prompt(bash(`echo x > log.txt; ${writer} ${running.command}`));
  const { session } = await host.api.start_session({ task });
  await eventually(() => running.isRunning());
  const dropped = host.prompt();
  await host.api.send_message({ session, text: dropped });

  const stops = await Promise.all([host.api.stop_session({ session }), host.json('stop', session)]);
  expect(running.isRunning()).toBe(false);
  const { proposal } = stops[0];
  expect(stops).toMatchObject([{ status: 'stopped' }, { status: 'stopped' }]);
  expect(proposal).toMatchObject({ partial: true, files: [{ path: 'log.txt' }] });
  expect(await host.api.stop_session({ session })).toMatchObject({ status: 'stopped' });
  expect((await host.api.list_sessions({})).sessions.map((each) => each.session)).not.toContain(session);

  // The same digest after another turn: nothing wrote to the draft after the stop.
  const next = await followUp(host.api, session, host.prompt({ text: 'Back.' }));
  expect(next).toMatchObject({ status: 'idle', proposal: { digest: proposal.digest, partial: false } });
  expect(await outcomesOf(session)).toEqual(['stopped', 'completed']);
  expect(host.requestsFor(dropped)).toEqual([]);
});

test('an idle run stops; the next message resumes it, or says that its conversation is lost', async () => {
  const [task, second, third] = [host.prompt(), host.prompt(), host.prompt()];
  const { session } = await runTask(host.api, { task });
  await untilEvent(host.api, session, 'run.ended');
  expect(await eventsOf(host.api, session, 'run.stop_requested')).toEqual([{ reason: 'idle' }]);
  expect(await host.api.get_session({ session })).toMatchObject({ status: 'idle', answer: 'Done.' });

  await followUp(host.api, session, second);
  expect(host.requestsFor(second)[0].prompts).toEqual([task, second]);

  await host.api.stop_session({ session });
  for (const name of readdirSync(join(draftOf(session), 'home')))
    rmSync(join(draftOf(session), 'home', name), { recursive: true });
  const { progress } = await followUp(host.api, session, third);
  expect(progress).toContainEqual(expect.stringContaining('could not resume'));
  expect(host.requestsFor(third)[0].prompts).toEqual([third]);
  expect([task, second, third].map((text) => host.requestsFor(text).length)).toEqual([1, 1, 1]);
});

test('two tasks of one title have drafts of their own; a missing draft is named, and a stray one is kept', async () => {
  const folder = host.repository();
  const task = host.prompt(bash('echo x >> count.txt'));
  const [one, other] = await Promise.all([runTask(host.api, { task, folder }), runTask(host.api, { task, folder })]);
  expect(other.proposal.digest).toBe(one.proposal.digest);

  await host.api.stop_session({ session: one.session });
  rmSync(draftOf(one.session), { recursive: true });
  expect(await followUp(host.api, one.session, host.prompt())).toMatchObject({
    status: 'failed',
    error: { code: 'draft_missing' },
    proposal: one.proposal,
  });

  mkdirSync(draftOf('stray'));
  await host.crash('harness-runner');
  expect(readdirSync(join(host.home, 'coding/quarantine'))).toEqual([expect.stringMatching(/^stray\./)]);
  expect((await followUp(host.api, other.session, host.prompt())).status).toBe('idle');
});

test('a runner that misses its lease loses the run, and can write and spend nothing when it comes back', async () => {
  const reply = gate();
  const task = host.prompt({ ...bash('touch late.txt'), pause: reply.opened }, { text: 'Too late.' });
  const { session } = await host.api.start_session({ task });
  await untilEvent(host.api, session, 'call.input_known');
  const runner = host.pidOf('harness-runner');

  process.kill(runner, 'SIGSTOP');
  try {
    const { run, status, note } = await atRest(host.api, session);
    expect([status, note]).toEqual(['interrupted', expect.stringContaining('not yet confirmed stopped')]);
    await expect(host.api.send_message({ session, text: 'Go on.' })).rejects.toMatchObject({ code: 'not_reconciled' });
    expect((await host.json('inspect', run)).next_step).toBe(`harness reconcile ${session} --run-id ${run}`);
    reply.open();
  } finally {
    process.kill(runner, 'SIGCONT');
  }

  await untilEvent(host.api, session, 'run.ended');
  const types = (await timeline(host.api, session)).map(({ type }) => type);
  expect(types.slice(types.indexOf('run.lost')).filter((type) => /^item\.|^call\.reserved/.test(type))).toEqual([]);
  expect(host.requestsFor(task)).toHaveLength(1);
  const next = await followUp(host.api, session, host.prompt({ text: 'Again.' }));
  expect([next.answer, next.proposal]).toEqual(['Again.', undefined]);
});

test('the owner can abandon a run that no runner confirms', async () => {
  const task = host.prompt({ text: 'Never.', pause: gate().opened });
  const { session } = await host.api.start_session({ task });
  await untilEvent(host.api, session, 'call.input_known');
  const { run } = await host.api.get_session({ session });
  await expect(host.json('reconcile', session, '--run-id', run)).rejects.toMatchObject({ code: 'wrong_state' });

  process.kill(host.pidOf('harness-runner'), 'SIGSTOP');
  try {
    await atRest(host.api, session);
    await expect(host.json('reconcile', session, '--run-id', 'ffff')).rejects.toMatchObject({ code: 'not_found' });
    await host.json('reconcile', session, '--run-id', run, '--abandon');
    expect((await host.json('inspect', run)).findings[0]).toContain('was abandoned');
  } finally {
    await host.crash('harness-runner');
  }
  expect((await followUp(host.api, session, host.prompt())).status).toBe('idle');
});
