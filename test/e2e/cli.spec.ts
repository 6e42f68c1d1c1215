import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { bash } from '../support/agent-calls.js';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { longCommand } from '../support/processes.js';
import { git, writeFiles } from '../support/repository.js';
import { atRest, eventsOf, followUp, runTask } from '../support/sessions.js';
import { atTerminal } from '../support/terminal.js';

let host: TestHost;

const textOf = (folder, path) => readFileSync(join(folder, path), 'utf8');

beforeAll(async () => {
  host = await TestHost.start();
});

afterAll(() => host?.stop());

describe('harness run', () => {
  test("at a terminal streams the work, asks in place, and shows the agent's escapes as text", async () => {
    const task = host.prompt(
      { text: 'Looking.\u001b]0;owned\u0007', ...bash('echo yes > ok.txt; cat .env') },
      { text: 'Finished.' },
    );
    const terminal = atTerminal(host, ['run', task], host.repository());

    await terminal.shows('Allow this?');
    terminal.type('\u001b[A\r');

    expect(await terminal.exited).toBe(0);
    expect(terminal.screen()).toMatch(
      /Looking\.\\u\{1B\}\]0;owned[^]*cat \.env[^]*Finished\.[^]*ok\.txt[^]*proposal apply/,
    );
    expect(terminal.screen()).not.toContain('\u001b]0;owned');
  });

  test('cancels the turn on Ctrl-C', async () => {
    const running = longCommand();
    const terminal = atTerminal(host, ['run', host.prompt(bash(running.command))], host.repository());
    await eventually(() => running.isRunning());
    terminal.type('\u0003');

    expect(await terminal.exited).toBe(130);
    expect(running.isRunning()).toBe(false);
  });

  test('follows a turn across a restart of the gateway, and prints each part once', async () => {
    const reply = gate();
    const task = host.prompt({ text: 'Before.', ...bash('true') }, { text: 'After.', pause: reply.opened });
    const finished = host.cli(['run', task], { cwd: host.repository() });
    await eventually(() => host.requestsFor(task).length === 2);
    await host.crash('gateway');
    reply.open();

    const { code, stdout } = await finished;
    expect([code, stdout.match(/Before\.|After\./g)]).toEqual([0, ['Before.', 'After.']]);
  });

  test('with --json prints one value, and a failure names its cause', async () => {
    const folder = host.repository();
    const done = await host.json('run', host.prompt({ text: 'Fine.' }), '--folder', folder, '--max-cost', '2');
    expect(done).toMatchObject({ status: 'idle', answer: 'Fine.', folder });
    expect((await host.json('sessions')).sessions[0].session).toBe(done.session);
    expect(await host.json('send', done.session, host.prompt({ text: 'Again.' }), '--wait')).toMatchObject({
      answer: 'Again.',
    });
    expect((await host.json('events', done.session)).events[0]).toMatchObject({
      seq: 1,
      type: 'session.created',
      lane: 'main',
    });
    expect((await host.cli(['events', done.session, '--follow'])).stdout).toContain('Again.');

    const { code, stdout } = await host.cli(['run', 'Do it.', '--folder', join(folder, 'absent'), '--json']);
    expect([code, JSON.parse(stdout).error.code]).toEqual([2, 'folder_missing']);
  });
});

describe('harness proposal', () => {
  test('shows a patch that git takes, and applies, reverts and rejects it', async () => {
    const folder = host.repository({ 'a.txt': 'a\n' });
    const change = "printf 'caf\\351\\r\\n' > latin1.txt; echo b >> a.txt; chmod +x a.txt; ln -s a.txt link";
    const { session, proposal } = await runTask(host.api, { task: host.prompt(bash(change)), folder });
    const changed = ' M a.txt\n?? latin1.txt\n?? link\n';
    execFileSync('git', ['apply', '--check'], { cwd: folder, input: await host.api.downloadPatch({ session }) });
    expect((await host.cli(['proposal', 'show', session])).stdout).toContain('new mode 100755');

    await expect(host.json('proposal', 'apply', session, '--digest', 'f'.repeat(64))).rejects.toMatchObject({
      code: 'digest_mismatch',
    });
    const applied = await host.json('proposal', 'apply', session, '--request-id', 'apply once');
    expect(await host.json('proposal', 'apply', session, '--request-id', 'apply once')).toEqual(applied);
    await expect(host.json('proposal', 'apply', session)).rejects.toMatchObject({ code: 'no_proposal' });
    expect(git(folder, 'status', '--porcelain')).toBe(changed);
    expect(readFileSync(join(folder, 'latin1.txt'))).toEqual(Buffer.from('café\r\n', 'latin1'));

    await host.json('proposal', 'revert', session);
    expect(git(folder, 'status', '--porcelain')).toBe('');
    expect((await host.api.get_session({ session })).proposal).toEqual(proposal);

    await host.api.request_apply({ session, digest: proposal.digest });
    await host.json('proposal', 'reject', session);
    await eventually(async () => (await host.api.get_session({ session })).waiting === undefined);
    await expect(host.json('proposal', 'apply', session)).rejects.toMatchObject({ code: 'wrong_state' });
    expect((await followUp(host.api, session, host.prompt())).proposal).toBeUndefined();
    await host.json('proposal', 'apply', session, '--digest', proposal.digest);
    expect(git(folder, 'status', '--porcelain')).toBe(changed);
  });

  test('a revert keeps the changes that the user had made too', async () => {
    const lines = (first, last) => `${first}\na\nb\nc\nd\n${last}\n`;
    const folder = host.repository({ 'shared.txt': lines('top', 'bottom'), 'old.txt': 'old\n' });
    const change = "sed -i 's/top/both/; s/bottom/agent/' shared.txt; echo same > same.txt; rm old.txt";
    const { session } = await runTask(host.api, { task: host.prompt(bash(change)), folder });
    writeFiles(folder, { 'shared.txt': lines('both', 'bottom'), 'same.txt': 'same\n' });
    git(folder, 'rm', '--quiet', 'old.txt');
    const before = git(folder, 'status', '--porcelain');

    await host.api.apply_proposal({ session });
    expect(textOf(folder, 'shared.txt')).toBe(lines('both', 'agent'));
    await host.api.revert_proposal({ session });

    expect(textOf(folder, 'shared.txt')).toBe(lines('both', 'bottom'));
    expect(git(folder, 'status', '--porcelain')).toBe(before);
  });

  test('names a conflict and writes nothing, asked directly or through the inbox', async () => {
    const folder = host.repository({ 'a.txt': 'a\n' });
    const task = host.prompt(bash('echo agent > a.txt; echo new > b.txt'));
    const { session, proposal } = await runTask(host.api, { task, folder });
    writeFiles(folder, { 'a.txt': 'user\n' });
    const conflict = { code: 'conflict', paths: ['a.txt'] };

    await expect(host.json('proposal', 'apply', session)).rejects.toMatchObject(conflict);
    const { waiting } = await host.api.request_apply({ session, digest: proposal.digest });
    expect((await host.api.request_apply({ session, digest: proposal.digest })).waiting).toEqual(waiting);
    await expect(host.json('inbox', 'approve', waiting.approval)).rejects.toMatchObject(conflict);
    expect([textOf(folder, 'a.txt'), existsSync(join(folder, 'b.txt'))]).toEqual(['user\n', false]);

    git(folder, 'checkout', '--quiet', 'a.txt');
    await host.json('proposal', 'apply', session);
    expect([textOf(folder, 'a.txt'), textOf(folder, 'b.txt')]).toEqual(['agent\n', 'new\n']);
  });

  test('an apply whose runner is killed halfway still happens, whole and once', async () => {
    const folder = host.repository();
    const task = host.prompt(bash('for n in $(seq 1000 1999); do echo $n > $n.txt; done'));
    const { session } = await runTask(host.api, { task, folder });

    const applied = host.api.apply_proposal({ session });
    const watcher = watch(folder);
    await once(watcher, 'change');
    await host.crash('harness-runner').finally(() => watcher.close());

    expect((await applied).proposal.status).toBe('applied');
    expect(git(folder, 'status', '--porcelain').match(/^.*\n/gm)).toEqual(
      Array.from({ length: 1000 }, (_each, n) => `?? ${1000 + n}.txt\n`),
    );
    expect(await eventsOf(host.api, session, 'proposal.applied')).toHaveLength(1);
    expect((await atRest(host.api, session)).proposal).toBeUndefined();
  });
});
