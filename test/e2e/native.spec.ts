import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, gate } from '../support/eventually.js';
import { TestHost } from '../support/host.js';
import { exec, finished, pendingOf, program } from '../support/native.js';
import { steps } from '../support/scripted-model/index.js';
import { eventsOf, followUp, runTask, untilEvent } from '../support/sessions.js';

let host: TestHost;
beforeAll(async () => {
  const config = '[models."anthropic/claude-haiku-4-5"]\ncontext_tokens = 20000\n';
  host = await TestHost.start({ HARNESS_NATIVE_MODEL: 'anthropic/claude-haiku-4-5' }, { config });
});
afterAll(() => host.stop());

const agent = 'native';
const resultsOf = (task: string) => host.requestsFor(task).at(-1)!.results;
const itemsOf = async (session: string) =>
  (await eventsOf(host.api, session, 'item.completed')).map(({ item }) => item);
const send = async (session: string, code: string) => JSON.parse((await followUp(host.api, session, code)).answer!);

test('the agent writes programs, keeps their variables, and proposes what they changed', async () => {
  const folder = host.repository({ 'a.txt': 'one\n', 'AGENTS.md': 'Count in English.\n' });
  const task = host.prompt(
    { text: 'Looking.', ...program('const text: string = await files.read("a.txt"); return text.length;') },
    program('await files.write("b.txt", text + "two\\n"); return (await shell.run("wc -l < b.txt")).stdout;'),
    program('const n = 1;\nmissing(n);'),
    { text: ['Two ', 'lines.'] },
  );
  const done = await runTask(host.api, { task, folder, agent });
  expect(done).toMatchObject({ status: 'idle', answer: 'Two lines.', model: 'anthropic/claude-haiku-4-5' });
  expect(done).toMatchObject({ spend: { model_calls: 4 }, proposal: { files: [{ path: 'b.txt', change: 'added' }] } });
  expect(resultsOf(task)).toEqual([
    { text: '4', is_error: false },
    { text: '2', is_error: false },
    { text: expect.stringMatching(/missing[^]*line 2|line 2[^]*missing/i), is_error: true },
  ]);
  expect((await itemsOf(done.session)).map((item) => item.operation?.kind ?? item.text).join()).toBe(
    'Looking.,read,program,edit,command,program,program,Two lines.',
  );
  const { body, tools } = host.requestsFor(task).at(-1)!;
  expect(tools).toEqual(['execute']);
  expect(body.stream).toBe(true);
  expect(body.system).toMatchObject([{ text: expect.stringContaining('Count in English.'), cache_control: {} }]);
  expect(body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });

  const next = host.prompt(program('return text;'));
  await host.api.stop_session({ session: done.session });
  await followUp(host.api, done.session, next);
  expect(host.requestsFor(next).at(-1)).toMatchObject({ prompts: [task, next], results: [{ text: 'one' }] });
  await host.api.apply_proposal({ session: done.session });
  expect(readFileSync(join(folder, 'b.txt'), 'utf8')).toBe('one\ntwo\n');
});

test('its text reaches a WebSocket piece by piece', async () => {
  const watching = gate();
  const task = host.prompt({ text: ['One, ', 'two, ', 'three.'], pause: watching.opened });
  const { session } = await host.api.start_session({ task, agent });
  const deltas: any[] = [];
  const watched = new AbortController();
  const onFrame = (frame) => (frame.kind === 'delta' ? void deltas.push(frame.delta) : watching.open());
  const watch = host.api.watchSession({ session }, { signal: watched.signal, onFrame });
  await finished(host, session);
  await eventually(() => deltas.map(({ text }) => text).join('') === 'One, two, three.').finally(() => watched.abort());
  await watch;
  expect(deltas[0]).toMatchObject({ item: (await itemsOf(session))[0].id, kind: 'message', offset: 0 });
});

test("a program learns which methods ask, and a connector's own instructions", async () => {
  const paths = { '/pets': { get: { operationId: 'list' }, post: { operationId: 'add' } } };
  const document = JSON.stringify({ openapi: '3.1.0', info: { description: 'Ages are in months.\nBe kind.' }, paths });
  const file = join(host.scratch, 'pets.json');
  writeFileSync(file, document);
  await host.json('connector', 'add', 'pets', '--openapi', file, '--base-url', host.url);
  const code =
    'return [await codemode.search("pets"), await codemode.describe("pets"), await codemode.describe("pets.list")]';
  const [hits, whole, one] = (await exec(host, code)).result as any[];
  await host.json('connector', 'remove', 'pets');
  expect(hits.filter(({ asks }) => asks)).toMatchObject([{ path: 'pets.add', asks: 'always' }]);
  expect(whole).toMatch(/\/\/ Ages are in months.\n\/\/ Be kind.\n[^]*Asks the user first. \*\/ function add/);
  expect(one).not.toMatch(/Ages|Asks/);
});

test('a program learns that commands ask under the "programs" policy', async () => {
  const task = host.prompt(program('return codemode.describe(["shell.run", "files.read"])'), { text: 'Seen.' });
  const { session } = await runTask(host.api, { task, agent, ask: 'programs' });
  await host.api.approve({ approval: (await pendingOf(host, session))[0]!.id });
  await finished(host, session);
  expect(resultsOf(task)[0].text.match(/Asks the user first. \*\/ function \w+/g)).toEqual([
    expect.stringMatching(/ run$/),
  ]);
});

test('`harness prepare` has nothing to install when the native agent is the default', async () => {
  const { code, stdout } = await host.cli(['prepare', '--json'], { env: { HARNESS_AGENT: agent } });
  expect([code, JSON.parse(stdout)]).toEqual([0, { runtimes: [] }]);
});

test('it works with another provider, tries a cut stream again, and pauses for more budget', async () => {
  const replies = [{ text: ['a', 'b', 'c'], cut: 'eof' as const }, program('return 6 * 7;'), { text: 'It is 42.' }];
  const task = host.prompt(() => replies.shift()!);
  const { session } = await runTask(host.api, { task, agent, model: 'openai/gpt-5.5', budget: { max_model_calls: 2 } });
  const [approval] = await pendingOf(host, session);
  expect(approval).toMatchObject({ kind: 'budget' });
  await host.api.approve({ approval: approval!.id });
  expect(await finished(host, session)).toMatchObject({ status: 'idle', answer: 'It is 42.' });
  expect(host.requestsFor(task).at(-1)).toMatchObject({ format: 'responses', results: [{ text: '42' }] });
});

test('a message that arrives during a turn is taken at the next model call, and ends with that turn', async () => {
  const reply = gate();
  const task = host.prompt({ ...program('return 1;'), pause: reply.opened });
  const extra = host.prompt({ text: 'Did both.' });
  const first = await host.api.start_session({ task, agent });
  await untilEvent(host.api, first.session, 'run.prompted');
  const following = host.json('send', first.session, extra, '--wait');
  await untilEvent(host.api, first.session, 'run.message_offered');
  reply.open();
  const second = await following;
  expect(second).toMatchObject({ status: 'idle', answer: 'Did both.' });
  expect(await eventsOf(host.api, first.session, 'turn.ended')).toEqual(
    [second.turn, first.turn].map((turn) => ({ turn, outcome: 'completed', answer: 'Did both.' })),
  );
  expect(host.requestsFor(extra).map(({ prompts }) => prompts)).toEqual([[task, extra]]);
});

test.each([
  ['nears the window', { ...program('return "second";'), usage: { input: 15_000 } }],
  ['is refused as too long', { status: 400, message: 'prompt is too long: 30000 tokens > 20000 maximum' }],
])('a conversation that %s is summarized, and its variables stay', async (_, second) => {
  const replies = [program('const kept = 7; return "first";'), second, program('return kept;'), { text: 'Over.' }];
  const task = host.prompt(() => replies.shift()!);
  const done = await runTask(host.api, { task, agent });
  expect(done).toMatchObject({ status: 'idle', answer: 'Over.' });
  const summarized = host.model.requests.find(({ side, prompt }) => side && prompt.includes(task));
  expect(summarized?.prompt).toContain('const kept = 7');
  const { body, results } = host.requestsFor(task).at(-1)!;
  expect(body.messages[0].content[0].text).toMatch(/Scripted session[^]*Variables: kept/);
  expect(body.messages).toHaveLength(5);
  expect(results.at(-1)?.text).toBe('7');
});

test('a long message reaches programs whole, and the model only in part', async () => {
  const task = `${'word '.repeat(15_000)}end`;
  const { session } = await runTask(host.api, { task, agent });
  expect(JSON.stringify(host.model.requests.at(-1)!.body.messages).length).toBeLessThan(10_000);
  const next = host.prompt(program('return context.message_1.length;'));
  await followUp(host.api, session, next);
  expect(resultsOf(next)).toEqual([{ text: String(task.length), is_error: false }]);
});

test('a cancel kills the command, and the next turn hears that its outcome is unknown', async () => {
  const task = host.prompt(program('await shell.run("sleep 987"); await files.write("after.txt", "x");'));
  const { session } = await host.api.start_session({ task, agent });
  await untilEvent(host.api, session, 'item.judged', 2);
  expect(await host.api.cancel_turn({ session })).toMatchObject({ status: 'idle' });
  const check = 'return [(await shell.run("grep -l 98[7] /proc/*/cmdline")).stdout, await files.list()];';
  const next = host.prompt(program(check));
  await followUp(host.api, session, next);
  expect(resultsOf(next)).toEqual([{ text: '["",[]]', is_error: false }]);
  expect(host.requestsFor(next)[0]!.body.messages[2].content[0].content).toContain('cancelled');
});

test('a profile narrows the API, and the programs policy asks about each program', async () => {
  const task = host.prompt(
    steps(program('return typeof shell;'), program('await files.write("a", "b");'), program('1')),
  );
  const { session } = await runTask(host.api, { task, agent, profile: 'reviewer', ask: 'programs' });
  for (const [code, approved] of [
    ['typeof shell', true],
    ['files.write', true],
    ['1', false],
  ] as const) {
    const [approval] = await pendingOf(host, session);
    expect(approval).toMatchObject({ kind: 'program', operation: { command: expect.stringContaining(code) } });
    await (approved ? host.api.approve({ approval: approval!.id }) : host.api.deny({ approval: approval!.id }));
  }
  expect(await finished(host, session)).toMatchObject({ status: 'idle' });
  expect(resultsOf(task)).toEqual([
    { text: 'undefined', is_error: false },
    { text: expect.stringContaining('files.write'), is_error: true },
    { text: 'The user refused.', is_error: true },
  ]);
  expect(host.requestsFor(task)[0]!.body.tools[0].description).not.toMatch(/shell|write\(/);
});

test('harness exec runs a file with no model, and exits as the program did', async () => {
  const folder = host.repository({ 'n.txt': '20' });
  const file = join(host.scratch, 'program.ts');
  const requests = host.model.requests.length;
  writeFileSync(file, 'console.log("hi"); return { n: Number(await files.read("n.txt")) + 1 };');
  expect(await host.json('exec', file, '--folder', folder)).toEqual({
    session: expect.any(String),
    status: 'idle',
    result: { n: 21 },
    logs: ['hi'],
  });
  const failed = await host.cli(['exec', '-'], {
    cwd: folder,
    input: 'console.log("so far");\nthrow new Error("no");',
  });
  expect(failed).toMatchObject({ code: 7, stdout: expect.stringMatching(/^so far\n[^]*Error: no/) });
  await expect(host.json('exec', 'missing.ts')).rejects.toMatchObject({ code: 'invalid_input' });
  expect(host.model.requests).toHaveLength(requests);
});

test('a command returns when it exits or times out, whatever it leaves running or prints', async () => {
  const { result } = await exec(
    host,
    `const [server, slow, loud, piped] = await Promise.all([
      shell.run("sleep 100 & echo up; echo oh >&2; exit 3"),
      shell.run("echo begun; sleep 100", { timeout_seconds: 0.5 }),
      shell.run("seq 1 500000"),
      shell.run("rev", { stdin: "abc" }),
    ]);
    return [server, slow, loud.truncated, loud.stdout.slice(0, 2) + loud.stdout.slice(-7), piped.stdout];`,
  );
  expect(result).toEqual([
    { exit_code: 3, stdout: 'up\n', stderr: 'oh\n' },
    { exit_code: 137, stdout: 'begun\n', stderr: '', timed_out: true },
    true,
    '1\n500000\n',
    'cba',
  ]);
});

test('a refusal can be caught, bad arguments ask nobody, and a program that ends voids its approvals', async () => {
  const folder = host.repository({ 'a.txt': 'a', 'b.txt': 'b' });
  const { session } = await exec(
    host,
    `const codeOf = (call) => call.catch((error) => error.code + ": " + error.message);
    const codes = [await codeOf(files.remove(7)), await codeOf(files.remove("a.txt"))];
    return Promise.race([files.remove("b.txt"), new Promise((done) => setTimeout(done, 200, codes))]);`,
    { folder },
  );
  await host.api.deny({ approval: (await pendingOf(host, session))[0]!.id, reason: 'Keep it.' });
  const { answer, proposal } = await finished(host, session);
  expect(JSON.parse(answer!).result).toEqual([
    expect.stringMatching(/^invalid_input/),
    'refused: The user refused: Keep it.',
  ]);
  expect(proposal).toBeUndefined();
  await pendingOf(host, session, 0);
});

test('a rollback undoes calls newest first, and reports each', async () => {
  const { session } = await exec(
    host,
    'await shell.run("echo a > a; echo c > c; printf \'\\\\377\' > b; chmod +x b");',
  );
  await send(
    session,
    `await files.edit("a", "a", "a2"); await files.write("a", "a3"); await files.remove("b");
    await files.write("new", "n"); await files.write("c", "c2"); await shell.run("echo mine > c");`,
  );
  const { result } = await send(
    session,
    `const results = await programs.rollback();
    return [results.map((r) => r.path + " " + r.status), (await shell.run("ls; cat a c; test -x b && od -An -b b")).stdout];`,
  );
  expect(result).toEqual([
    [
      'shell.run no_inverse',
      'files.write failed',
      'files.write undone',
      'files.remove undone',
      'files.write undone',
      'files.edit undone',
    ],
    'a\nb\nc\na\nmine\n 377\n',
  ]);
});

test('files follow links as the system does, keep modes, and refuse what is no text file of the project', async () => {
  const { result } = await exec(
    host,
    `await shell.run("mkdir -p d/e; ln -s d/e deep; ln -s /etc out; ln -s loop loop; mkfifo pipe; head -c 5000000 /dev/zero > big; echo > x; chmod 750 x");
    await files.write("deep/../made", "");
    await files.write("x", "é".repeat(1e6));
    const refused = ["out/passwd", "none/../out/passwd", "loop", "pipe", "d", "big"].map((path) => files.read(path).catch((error) => error.message));
    return [await files.read("d/made"), (await files.read("x")).length, (await shell.run("stat -c %a x")).stdout, ...(await Promise.all(refused))];`,
  );
  const causes = ['outside the project', 'outside the project', 'too many links', 'no file', 'no file', 'limit'];
  expect(result).toEqual(['', 1e6, '750\n', ...causes.map((cause) => expect.stringContaining(cause))]);
});

test('a session stops while it waits for more budget or for an approval, and the inbox empties', async () => {
  for (const code of ['return 1;', 'await files.write(".env", "");']) {
    const { session } = await runTask(host.api, {
      task: host.prompt(program(code)),
      agent,
      budget: { max_model_calls: 1 },
    });
    await pendingOf(host, session);
    expect(await host.api.stop_session({ session })).toMatchObject({ status: 'stopped' });
    await pendingOf(host, session, 0);
  }
});
