import { summarize } from './index.js';

const call = (kind, fields) => ({ kind, tool: 'Fetch', cwd: '/project', paths: [], input: {}, ...fields });
const budget = (limit, account, ceiling, used) => ({
  kind: 'budget',
  limit,
  account,
  ceiling,
  used,
  increase: ceiling,
});

test.each([
  ['Run npm test', call('command', { command: 'npm test' })],
  ['Run echo a ⏎ rm b\\u{202E}\\u{1B}\\u{D}c', call('command', { command: 'echo a\nrm b\u202e\x1b\rc' })],
  ['Run ls ; rm a', call('command', { command: `ls${' \u2003'.repeat(5000)}; rm a` })],
  [`Run ${'a'.repeat(195)}…`, call('command', { command: 'a'.repeat(5000) })],
  ['Read .env, /project2/a', call('read', { paths: ['/project/.env', '/project2/a'] })],
  ['Use Fetch {"page":1}', call('other', { input: { page: 1 } })],
  ["Add $10.00 to the session's budget of $10.00 ($0.0183 used)", budget('max_cost_usd', 's', 10, 0.0183)],
  ["Add $0.05 to the day's budget of $0.05 ($0.00 used)", budget('max_cost_usd', 'day-2030-01-01', 0.05, 0)],
  ["Add 60 min to the session's budget of 60 min (60 min used)", budget('max_wall_seconds', 's', 3600, 3601)],
  ['Apply changes to 1 file in /project', { kind: 'apply', folder: '/project', proposal: 'd', files: [{ path: 'a' }] }],
])('%s', (line, operation) => {
  expect(summarize(operation)).toBe(line);
});
