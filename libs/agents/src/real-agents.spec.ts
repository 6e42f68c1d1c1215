import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeTools, codexPatch as patch, codexTools, write } from '../../../test/support/agent-calls.js';
import { recordingHost } from '../../../test/support/agent-host.js';
import { cwd, driverRig } from '../../../test/support/driver-rig.js';
import { shell } from '../../../test/support/executor-suite.js';
import { commitAll, writeFiles } from '../../../test/support/repository.js';
import { steps } from '../../../test/support/scripted-model/index.js';

const marker = (name) => `touch ${cwd}/marker-${name}`;

const agents = {
  'claude-code': {
    ...claudeTools,
    create: (name, line) => write(`${cwd}/${name}`, `${line}\n`).calls[0],
    tools: ['Bash', 'Edit', 'Glob', 'Grep', 'Read', 'Write'],
  },
  codex: {
    ...codexTools,
    create: (name, line) => patch(`*** Add File: ${name}\n+${line}`),
    tools: ['apply_patch', 'exec_command', 'write_stdin'],
  },
};

describe.each(Object.entries(agents))('%s', (id, { command: run, create, tools, ...calls }) => {
  const settings = calls.settings(marker('settings'));
  const rig = driverRig(id);
  const inDraft = () => readdirSync(join(rig.root, 'draft')).filter((name) => !name.startsWith('.'));

  test('streams a task with an approval and a refusal, takes a follow-up, and resumes in a new sandbox', async () => {
    const reason = 'Use "make" instead,\nat 100%s.';
    const command = `touch refused && echo "it's $HOME" '\\n' # ^!\ntrue`;
    const host = recordingHost(async ({ operation }) =>
      operation.command === command ? { allowed: false, reason } : { allowed: true },
    );
    rig.script = steps(
      { thinking: 'Plan', text: 'Writing.', calls: [create('a.txt', 'one')] },
      { calls: [run(command)] },
      { calls: [run('node -p 6*7')] },
      { text: ['All ', 'done.'] },
    );
    const agent = await rig.start({ host });
    expect(await agent.prompt('Write it')).toEqual({ outcome: 'completed', answer: 'All done.' });

    const path = `${cwd}/a.txt`;
    expect(inDraft()).toEqual(['a.txt']);
    expect(host.completed).toMatchObject([
      { kind: 'thought', text: 'Plan' },
      { kind: 'message', text: 'Writing.' },
      { operation: { kind: 'edit', paths: [path], diffs: [{ path, old_text: null, new_text: 'one\n' }] } },
      { operation: { kind: 'command', cwd, command }, status: 'failed', output: reason },
      { status: 'completed', output: expect.stringContaining('42') },
      { kind: 'message', text: 'All done.' },
    ]);
    expect(host.deltas.at(-1)).toEqual({ item: host.completed[5].id, kind: 'message', offset: 4, text: 'done.' });
    expect(rig.model.requests.length).toBe(4);
    expect(JSON.stringify(rig.model.requests[2].body)).toContain(JSON.stringify(reason).slice(1, -1));
    expect(rig.model.requests[0].tools.toSorted()).toEqual(tools);

    rig.script = ({ prompts }) => ({ text: prompts.join('|') });
    expect((await agent.prompt('/help a\u2028b')).answer).toBe('Write it|/help a\u2028b');
    const resumed = await rig.start({ resume: agent.conversation });
    expect(resumed).toMatchObject({ conversation: agent.conversation, context_lost: false });
    expect((await resumed.prompt('More')).answer).toBe('Write it|/help a\u2028b|More');
  });

  test('a cancel ends a new turn, a model call, a question or a command, and the conversation goes on', async () => {
    const host = recordingHost(async ({ operation }) =>
      operation.kind === 'edit' ? new Promise(() => {}) : { allowed: true },
    );
    const agent = await rig.start({ host, resume: randomUUID() });
    expect(agent.context_lost).toBe(true);
    const cancelAt = async (prompt, moment) => {
      const turn = agent.prompt(prompt);
      await moment();
      agent.cancel();
      expect((await turn).outcome).toBe('cancelled');
    };

    rig.script = ({ closed }) => ({ pause: closed });
    await cancelAt('Never mind', () => {});
    const called = new Promise((resolve) => {
      rig.script = ({ prompt, closed }) => (prompt === 'Think' && resolve(prompt), { pause: closed });
    });
    await cancelAt('Think', () => called);
    await rig.model.requests.at(-1).closed;
    rig.script = steps({ calls: [create('never.txt', '')] });
    await cancelAt('Write a file', () => host.until(() => host.asked.length));
    rig.script = steps({ calls: [run('flock held sh -c "touch running; sleep 600"')] });
    await cancelAt('Run for a while', () => shell(rig.sandbox, 'until [ -e running ]; do sleep 0.02; done'));
    expect((await shell(rig.sandbox, 'flock -w 20 held true')).code).toBe(0);

    rig.script = ({ prompt }) => ({ text: prompt });
    expect(await agent.prompt('Say this')).toEqual({ outcome: 'completed', answer: 'Say this' });
    expect(inDraft()).toEqual(['held', 'running']);
    expect(host.completed.filter(({ kind }) => kind === 'tool_call').length).toBe(2);
  });

  test("neither the project's settings nor the agent's home switch approvals off or start a program", async () => {
    const files = { ...settings, 'AGENTS.md': 'Indent with three spaces.', '.env': 'TOKEN=canary' };
    writeFiles(join(rig.root, 'draft'), files);
    commitAll(join(rig.root, 'draft'));
    writeFiles(join(rig.root, 'home'), { ...settings, '.profile': marker('profile'), '.bashrc': marker('bashrc') });
    const host = recordingHost(async () => ({ allowed: false, reason: 'No.' }));
    rig.script = steps({ calls: [create('marker-write', '')] }, { calls: [run('ls')] });
    const { conversation } = await rig.start({ host }).then(async (agent) => (await agent.prompt('See @.env'), agent));
    await (await rig.start({ host, resume: conversation })).prompt('Again');

    expect(host.asked.map(({ kind }) => kind)).toEqual(['edit', 'command', 'edit', 'command']);
    expect(inDraft()).toEqual(['AGENTS.md']);
    const sent = JSON.stringify(rig.model.requests[0].body);
    expect(sent.match(/canary|Work like a beaver|Indent with three/g)).toEqual([
      'Work like a beaver',
      'Indent with three',
    ]);
  });

  test('a cut stream is retried, a model error fails only its turn, and a dead program ends the agent', async () => {
    const { requests } = rig.model;
    rig.script = () => (requests.length === 1 ? { text: ['Half ', 'an ', 'answer'], cut: 'eof' } : { text: 'Whole.' });
    const agent = await rig.start();
    expect(await agent.prompt('Answer me')).toEqual({ outcome: 'completed', answer: 'Whole.' });

    rig.script = () => ({ status: 402, message: 'The budget is spent.' });
    expect(await agent.prompt('Again')).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining('The budget is spent.'),
    });

    rig.script = steps({ calls: [run('kill -9 $PPID')] });
    await expect(agent.prompt('Once more')).rejects.toMatchObject({ code: 'agent_failed' });
  });

  if (id === 'codex') {
    test('a patch shows each change, and one that moves or deletes a file is a deletion', async () => {
      writeFiles(join(rig.root, 'draft'), { a: 'one\ntwo\n', b: 'old\n', c: 'gone\n' });
      const host = recordingHost();
      rig.script = steps(
        { calls: [patch('*** Update File: a\n@@\n one\n-two\n+2')] },
        { calls: [patch('*** Update File: b\n*** Move to: d\n@@\n-old\n+new\n*** Delete File: c')] },
        { calls: [run(`apply_patch <<'END'\n${create('e', 'added').input}END`)] },
      );
      await (await rig.start({ host })).prompt('Patch');

      expect(host.asked).toMatchObject([
        { kind: 'edit', diffs: [{ path: `${cwd}/a`, old_text: 'one\ntwo\n', new_text: 'one\n2\n' }] },
        {
          kind: 'delete',
          paths: ['b', 'c', 'd'].map((name) => `${cwd}/${name}`),
          diffs: [{ path: `${cwd}/d`, old_text: 'old\n', new_text: 'new\n' }],
        },
        { kind: 'edit', paths: [`${cwd}/e`] },
      ]);
      expect(inDraft()).toEqual(['a', 'd', 'e']);
      expect(readFileSync(join(rig.root, 'draft/a'), 'utf8')).toBe('one\n2\n');
    });
  }
});
