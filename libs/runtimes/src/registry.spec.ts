import { chmodSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chooseModel, findRuntime, frozenEntry, Registry } from './index.js';

const digest = `sha256:${'a'.repeat(64)}`;
const own = {
  id: 'own',
  package: 'agent',
  version: '1.0.0',
  wire: 'openai',
  entry: 'node_modules/agent/a.js',
  tools: {},
};
let folder: string;

function load(content: unknown, mode = 0o644) {
  const file = join(folder, 'registry.json');
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  chmodSync(file, mode);
  return Registry.load(file).runtimes;
}

beforeEach(() => void (folder = realpathSync(mkdtempSync(join(tmpdir(), 'harness-registry-')))));
afterEach(() => rmSync(folder, { recursive: true }));

test('a frozen entry loads as the runtime that it came from', () => {
  for (const runtime of [...Registry.load().runtimes, ...load([own, { target: 'claude-acp', version: '9.9.9' }])]) {
    const wire_alias = runtime.wire_alias ?? 'model';
    const frozen = { ...runtime, digest, backend_model: 'some/model', wire_alias };
    expect(load(frozenEntry(runtime, digest, 'some/model'))).toEqual([frozen]);
  }
});

test("an entry has its target's lock only at its version, and its own lock is found from the file", () => {
  const entries = [{ id: 'a' }, { id: 'b', version: '9.9.9' }, { id: 'c', lock: 'locks/c' }];
  expect(load(entries.map((entry) => ({ target: 'claude-acp', ...entry }))).map(({ lock }) => lock)).toEqual([
    findRuntime('claude-acp').lock,
    undefined,
    join(folder, 'locks/c'),
  ]);
});

test.each([
  ['{', 'JSON'],
  [[], 'no entry'],
  [[own, own], 'two entries have the id own'],
  [{ ...own, version: '^1.0.0' }, 'entry 1 version: Give an exact version'],
  [{ ...own, package: '--global' }, 'entry 1 package'],
  [{ ...own, entry: 'node_modules/../../a.js' }, 'entry 1 entry'],
  [{ ...own, entry: undefined }, 'either entry or binary'],
  [[own, { ...own, id: 'b', env: { A: '{{url}}' } }], 'entry 2 env.A: The placeholders are {{model_url}}'],
  [{ ...own, digets: digest }, 'digets'],
  [{ target: 'nobody' }, 'claude-acp'],
])('%j is refused', (content, words) => expect(() => load(content)).toThrow(words));

test('a file that others can write or replace is refused', () => {
  for (const mode of [0o664, 0o646]) expect(() => load(own, mode)).toThrow('others can write to it');
  chmodSync(folder, 0o777);
  expect(() => load(own)).toThrow(`others can write to ${folder}`);
});

test('a frozen model is the only one', () => {
  const [free, frozen] = load([own, { ...own, id: 'frozen', backend_model: 'a/frozen' }]);
  expect([chooseModel(free, 'a/asked', 'a/set'), chooseModel(free, undefined, 'a/set')]).toEqual(['a/asked', 'a/set']);
  expect(chooseModel(frozen, undefined, 'a/set')).toBe('a/frozen');
  expect(() => chooseModel(frozen, 'a/asked', 'a/set')).toThrow('freezes frozen to the model a/frozen');
  expect(() => chooseModel(free, 'a/b"\nc', 'a/set')).toThrow("not a model's name");
});
