import { setTimeout as sleep } from 'node:timers/promises';
import { TestHost } from '../support/host.js';
import { exec } from '../support/native.js';
import { followUp } from '../support/sessions.js';

let host: TestHost;
beforeAll(async () => {
  host = await TestHost.start(
    { HARNESS_PROGRAMS_CPU_SECONDS: '0.5', HARNESS_PROGRAMS_WALL_SECONDS: '2' },
    { key: false },
  );
});
afterAll(() => host.stop());

test.each([
  ['a busy loop', 'for (;;);'],
  ['a loop that catches and tries again', 'for (;;) try { for (;;); } catch { files.write("late", ""); }'],
  ['a call that never returns', 'await shell.run("sleep 987").catch(() => {});'],
])('%s is ended from outside, while the host answers, and no call starts afterwards', async (_, code) => {
  const running = exec(host, `${code}\nawait files.write("late", "");`);
  do expect((await fetch(`${host.url}/healthz`)).ok).toBe(true);
  while (!(await Promise.race([running, sleep(100)])));
  const { session, status, error, proposal } = await running;
  expect({ status, proposal }).toEqual({ status: 'failed', proposal: undefined });
  expect(error?.message).toMatch(/\b(500|2000) ms/);
  const left = await followUp(
    host.api,
    session,
    'return (await shell.run("ls; grep -l 98[7] /proc/*/cmdline")).stdout;',
  );
  expect(JSON.parse(left.answer!).result).toBe('');
});
