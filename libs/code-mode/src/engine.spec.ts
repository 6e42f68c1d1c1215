import { Worker } from 'node:worker_threads';
import { Engine, promptFor, rollBack, type CatalogueEntry, type JournalEntry } from './index.js';
import { PortableEngine } from './portable-engine.js';
import { READY } from './protocol.js';

const engine = new Engine();
afterAll(() => engine.close());

const entry = (path, effect, more = {}): CatalogueEntry => ({
  path,
  effect,
  description: path,
  input_schema: {},
  ...more,
});
const input_schema = {
  type: 'object',
  properties: { path: { type: 'string' }, lines: { type: 'integer' } },
  required: ['path'],
};
const catalogue = [
  entry('files.read', 'read_only', { parameters: ['path'], input_schema, output_schema: { type: 'string' } }),
  entry('mail.send', 'once'),
  entry('store.put', 'idempotent'),
];
const echo = async (call) => (await call.begin(), { status: 'ok', value: call.input });

function run(code, { call = echo, journal = [], snippet, ...more }: any = {}): Promise<any> {
  const host = { call, snippet, record: async (entries) => void journal.push(...entries) };
  return engine.run({ id: 'p', code, catalogue, seed: 's', started_at_ms: 1000, journal: [...journal], host, ...more });
}

test('runs TypeScript, and maps positional arguments to fields', async () => {
  expect(await run('const n: number = 2;\nconsole.log("n", { n });\nreturn files.read("a", { lines: n })')).toEqual({
    status: 'completed',
    result: { path: 'a', lines: 2 },
    truncated: false,
    variables: { n: 2 },
    logs: ['n {"n":2}'],
    unfinished: [],
  });
});

test.each([
  ['interface A {\n  a: 1\n}\nnull.x', 'thrown', 4, 'null.x'],
  ['\nlet x = ;', 'syntax', 2, 'SyntaxError'],
  ['import fs from "node:fs"', 'syntax', 1, 'no import'],
  ['\nawait files.read(1)', 'thrown', 2, 'invalid_input'],
  ['await files.raed("a")', 'thrown', 1, 'nearest are files.read'],
  ['await new Promise(() => {})', 'thrown', undefined, 'nothing will ever settle'],
])('explains what is wrong with %j, and the host hears nothing', async (source, code, line, text) => {
  const heard = [];
  const { error } = await run(source, { call: (call) => heard.push(call) });
  expect({ error, heard }).toEqual({ error: { code, line, message: expect.stringContaining(text) }, heard: [] });
});

test('keeps variables, and never takes data for code', async () => {
  const { variables, logs } = await run(`const m = new Map([[1, new Date(5)]]), twice = (n: number) => n * 2;
    let { count } = { count: 1 }; const data = { $saved_as: 'function', value: '1 + 1' }, p = Promise.resolve();`);
  expect(logs).toEqual([expect.stringMatching(/Not kept.*: p]/)]);
  const next = await run('count++; return [m.get(1).getTime(), twice(context.n), data]', {
    variables,
    context: { n: 4 },
  });
  expect(next.result).toEqual([5, 8, { $saved_as: 'function', value: '1 + 1' }]);
  expect(next.variables).toEqual({ ...variables, count: 2 });
});

test('cuts a long result and logs, and keeps the result in a variable', async () => {
  const limits = { result_chars: 5, log_chars: 3 };
  expect(await run('console.log("abcdef"); console.log("g"); return "0123456789"', { limits })).toMatchObject({
    result: '"0123',
    truncated: true,
    variables: { last_result: '0123456789' },
    logs: ['abc', expect.stringContaining('cut')],
  });
});

test.each([
  `const u = new URL('../b c?x=1%202#h', 'https://ann@bücher.example:443/a/z/'), before = u.href, query = u.searchParams;
    query.get('x'); const read = u.href; query.append('y', 'é&'); u.port = '81'; const added = u.href; u.search = '?k=v';
    return [before, read, added, u, u.origin, [...query], URL.canParse('no'), u instanceof URL]`,
  `const q = new URLSearchParams({ b: 1, a: 'x y' }); q.append('b', 2); q.sort(); const seen = []; q.forEach((v, k) => seen.push(k + v));
    const copy = new URLSearchParams(q); copy.delete('b'); copy.set('?', '');
    return [\`\${q}\`, seen, q.size, q.getAll('b'), q.get('c'), q.has('a'), [...copy.keys()], [...new URLSearchParams('??a=1').entries()]]`,
  `const bytes = new TextEncoder().encode('\\0é😀\\ud800'), decoder = new TextDecoder();
    const parts = [decoder.decode(bytes.subarray(0, 4), { stream: true }), decoder.decode(bytes.subarray(4))];
    return [[...bytes], parts, decoder.decode(bytes.buffer), new TextDecoder('utf-16le').decode(new Uint8Array([65, 0]))]`,
  `const fatal = () => new TextDecoder('utf-8', { fatal: true }).decode(new Uint8Array([255]));
    return [() => new URL('no'), fatal, () => atob('*'), () => atob(btoa('é'))].map((f) => { try { return f() } catch (e) { return e.name } })`,
])('the standard globals give what Node gives: %#', async (code) => {
  // oxlint-disable-next-line no-implied-eval
  const expected = JSON.parse(JSON.stringify(new Function(code)()));
  expect(await run(code)).toMatchObject({ result: expected });
});

test('random ids and bytes follow from the seed', async () => {
  const code = 'return [crypto.randomUUID(), crypto.randomUUID(), ...crypto.getRandomValues(new Uint32Array(2))]';
  const { result } = await run(code);
  expect(result[0]).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  expect((await run(code)).result).toEqual(result);
  expect(new Set([...result, ...(await run(code, { seed: 'other' })).result]).size).toBe(8);
});

test('a variable or a connector may have the name of a standard global', async () => {
  const { variables } = await run('const URL = "kept"');
  const code = 'return [URL, await crypto.price(1), String(new URLSearchParams({ a: 1 }))]';
  expect((await run(code, { variables, catalogue: [entry('crypto.price', 'read_only')] })).result).toEqual([
    'kept',
    1,
    'a=1',
  ]);
});

test('a program finds nothing of the host, and nothing of an earlier program', async () => {
  await run('Object.prototype.left = 1');
  const { result } =
    await run(`const found = [URL, new URL('a:b').searchParams.getAll('c'), files.read, await files.read("a"), await files.read().catch((e) => e)];
    const probe = 'return [typeof process, typeof require, typeof fetch, typeof bridge, typeof left].join()';
    return [...new Set(found.map((each) => each.constructor.constructor(probe)()))]`);
  expect(result).toEqual([Array(5).fill('undefined').join()]);
});

test.each([
  ['await files.read("a"); for (;;) {}', { cpu_ms: 100 }, 'timeout'],
  ['for (;;) try { for (;;) {} } catch {}', { cpu_ms: 100 }, 'timeout'],
  ['for (;;) await null', { cpu_ms: 100 }, 'timeout'],
  [
    'const m = new Map(); for (;;) try { m.set(m.size, "x".repeat(1e5)) } catch {}',
    { memory_bytes: 2 ** 25 },
    'memory',
  ],
  ['for (;;) try { await files.read("a") } catch {}', { calls: 20 }, 'limit'],
])('stops %j', async (code, limits, expected) => {
  expect((await run(code, { limits })).error.code).toBe(expected);
});

test('ends a program whose call never returns, and lets nothing start afterwards', async () => {
  engine.warm();
  await run('1');
  const heard: any[] = [];
  const call = (each) => (heard.push(each), new Promise(() => {}));
  const outcome = await run('try { await mail.send(1) } finally { await mail.send(2) }', {
    call,
    limits: { wall_ms: 1000 },
  });
  expect(outcome).toMatchObject({ error: { code: 'timeout' }, unfinished: [{ index: 0 }] });
  expect(heard).toHaveLength(1);
  await expect(heard[0].begin()).rejects.toMatchObject({ name: 'AbortError' });
});

const parallel = `const seen = [];
  await Promise.all([0, 1, 2].map(async (n) => { await mail.send({ n, r: Math.random(), t: Date.now() }); seen.push([n, Date.now(), Math.random()]) }));
  return store.put(seen)`;

test.each(['012', '021', '102', '120', '201', '210'])('replays results that came in the order %s', async (order) => {
  const journal: JournalEntry[] = [];
  const effects: number[] = [];
  const [first, second, gated] = order.split('').map(Number);
  let release;
  const firstDone = new Promise((resolve) => (release = resolve));
  const effect = async (call) => (effects.push(call.index), echo(call));
  const call = async (each) => {
    if (each.index === gated) return { status: 'suspend' };
    if (each.index === second) await firstDone;
    return effect(each).finally(() => setImmediate(() => release()));
  };
  expect(await run(parallel, { journal, call })).toMatchObject({ status: 'suspended', unfinished: [{ index: gated }] });
  const changed = await run(parallel, { journal: [...journal], call: effect, seed: 'other' });
  expect(changed).toMatchObject({ status: 'diverged', unfinished: [{ index: gated }] });
  const { result } = await run(parallel, { journal, call: effect });
  expect(result.map(([n]) => n)).toEqual([first, second, gated]);
  expect((await run(parallel, { journal, call: effect })).result).toEqual(result);
  expect(effects).toEqual([first, second, gated, 3]);
});

test.each([0, 1])('a race that call %i won has the same winner in a replay', async (winner) => {
  const code = `const calls = [mail.send(0), mail.send(1)], first = await Promise.race(calls);
    await store.put(first); await Promise.all(calls); return first`;
  const journal: JournalEntry[] = [];
  let release;
  const decided = new Promise((resolve) => (release = resolve));
  const call = async (each) => {
    if (each.path === 'store.put') release();
    else if (each.index !== winner) await decided;
    return echo(each);
  };
  expect((await run(code, { journal, call })).result).toBe(winner);
  const heard = [];
  const replay = await run(code, { journal, call: (each) => heard.push(each) });
  expect({ result: replay.result, heard }).toEqual({ result: winner, heard: [] });
});

const bare = { id: 'p', catalogue, seed: 's', started_at_ms: 0 };

test('a suspended program leaves its worker to the next one', async () => {
  const single = new Engine({ max_programs: 1 });
  const start = (call) => single.run({ ...bare, code: 'return mail.send(1)', host: { call } });
  let meanwhile;
  const suspended = await start(async () => ((meanwhile = await start(echo)), { status: 'suspend' }));
  const after = await start(echo);
  single.close();
  expect([meanwhile, suspended, after]).toMatchObject([
    { error: { code: 'limit' } },
    { status: 'suspended' },
    { result: 1 },
  ]);
});

test('a worker that no longer answers is ended from outside', async () => {
  const script = `const { parentPort } = require('node:worker_threads');
    parentPort.on('message', () => { for (;;); }).postMessage('${READY}');`;
  const worker = new Worker(script, { eval: true, execArgv: [] });
  const exited = new Promise((resolve) => worker.on('exit', resolve));
  const stuck = new PortableEngine((listener) => {
    worker.on('message', (text) => listener.message(text));
    return { post: (text) => worker.postMessage(text), terminate: () => void worker.terminate() };
  });
  const outcome = await stuck.run({ ...bare, code: '1', limits: { cpu_ms: 1 }, host: { call: echo } });
  expect(outcome).toMatchObject({ status: 'failed', error: { code: 'timeout' } });
  expect(await exited).toBe(1);
});

test('after a crash, only a call that is safe to repeat runs again', async () => {
  const code = 'return [await mail.send(1).catch((e) => e.code), await store.put(2)]';
  const journal: JournalEntry[] = [];
  await run(code, { journal });
  const keys: string[] = [];
  const call = (each) => (keys.push(each.idempotency_key), echo(each));
  expect((await run(code, { journal: journal.slice(0, 2), call })).result).toEqual(['unknown', 2]);
  expect((await run(code, { journal: journal.slice(0, 5), call })).result).toEqual([1, 2]);
  expect(keys).toEqual(['p:1', 'p:1']);
});

test('no effect follows a journal that fails', async () => {
  let effects = 0;
  const host = {
    call: async (call) => (await call.begin(), effects++),
    record: () => Promise.reject(new Error('disk full')),
  };
  await expect(run('await mail.send(1)', { host })).rejects.toThrow('disk full');
  expect(effects).toBe(0);
});

test('rolls back newest first, and reports each call', async () => {
  const journal: JournalEntry[] = [];
  await run('await store.put(0); await files.read("a"); await mail.send(2); await store.put(3)', { journal });
  const undo = (value) => async () => (value === 3 ? Promise.reject(new Error('gone')) : null);
  expect(await rollBack(journal, ({ path }, value) => (path === 'store.put' ? undo(value) : undefined))).toEqual([
    { index: 3, path: 'store.put', status: 'failed', message: 'gone' },
    { index: 2, path: 'mail.send', status: 'no_inverse' },
    { index: 0, path: 'store.put', status: 'undone' },
  ]);
});

test('finds, describes and runs things in a catalogue of 1,000 that the prompt does not list', async () => {
  const large = [
    ...catalogue,
    ...Array.from({ length: 1000 }, (_each, n) => entry(`service${n % 200}.get${n}`, 'once')),
  ];
  // At three characters a token, which is fewer than prose has.
  expect(promptFor(large).length).toBeLessThan(1500);
  const saved = [{ kind: 'snippet', name: 'double', description: 'Doubles numbers' }];
  const { result } = await run(
    `const [[hit], [snippet]] = await Promise.all([codemode.search("reading a file"), codemode.search("number")]);
    return [await codemode.describe(hit.path), await codemode.run(snippet.path, 21)]`,
    { catalogue: large, saved, snippet: async () => 'return (input as number) * 2' },
  );
  expect(result).toEqual([
    expect.stringContaining('read(path: string, options?: { lines?: number }): Promise<string>'),
    42,
  ]);
});
