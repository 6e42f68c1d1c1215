import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostAccess } from './host-access.js';

const url = 'http://127.0.0.1:4001';
const owner = { authorization: 'Bearer own' };
let HARNESS_HOME;

beforeEach(() => {
  HARNESS_HOME = mkdtempSync(join(tmpdir(), 'harness-cli-'));
  writeFileSync(join(HARNESS_HOME, 'host.json'), JSON.stringify({ url, pid: process.pid }));
  writeFileSync(join(HARNESS_HOME, 'owner.token'), 'own\n');
});
afterEach(() => rmSync(HARNESS_HOME, { recursive: true }));

test("a person at a terminal has the owner's rights", () => {
  expect(hostAccess('decision', { HARNESS_HOME }, true)).toEqual({ url, headers: owner });
  expect(hostAccess('work', { HARNESS_HOME }, true)).toEqual({ url, headers: owner });
});

test('with no terminal, work runs as a client, and a decision is refused with no hint of a way round', () => {
  expect(hostAccess('work', { HARNESS_HOME }, false).headers).toEqual({ ...owner, 'x-harness-role': 'client' });
  expect(() => hostAccess('decision', { HARNESS_HOME }, false)).toThrow(
    expect.objectContaining({ code: 'forbidden', message: expect.not.stringMatching(/token/i) }),
  );
});

test('a token that was given is used as it is', () => {
  const access = hostAccess('decision', { HARNESS_HOME, HARNESS_TOKEN: 'given' }, false);
  expect(access).toEqual({ url, headers: { authorization: 'Bearer given' } });
});

test("the owner's token goes only to its own home's host", () => {
  expect(hostAccess('routine', { HARNESS_HOME, HARNESS_URL: `${url}/` }, true).headers).toEqual(owner);
  expect(() => hostAccess('routine', { HARNESS_HOME, HARNESS_URL: 'http://127.0.0.1:4002' }, true)).toThrow(
    expect.objectContaining({ code: 'unauthorized' }),
  );
});

test('says how to start a host when none runs', () => {
  rmSync(join(HARNESS_HOME, 'host.json'));
  expect(() => hostAccess('routine', { HARNESS_HOME }, true)).toThrow('harness service start');
});

test('does not trust the address that a dead host left behind', () => {
  writeFileSync(join(HARNESS_HOME, 'host.json'), JSON.stringify({ url, pid: spawnSync('true').pid }));
  expect(() => hostAccess('routine', { HARNESS_HOME }, true)).toThrow(expect.objectContaining({ code: 'not_running' }));
});
