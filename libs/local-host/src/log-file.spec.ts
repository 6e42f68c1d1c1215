import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LogFile } from './log-file.js';

const home = mkdtempSync(join(tmpdir(), 'harness-log-'));
afterAll(() => rmSync(home, { recursive: true }));

test('a log stays within two bounded files, and its tail spans both', () => {
  const log = new LogFile(home, 'chatty');
  const megabyte = `${'x'.repeat(2 ** 20 - 4)}\n`;
  for (let line = 10; line < 25; line++) log.append(`${megabyte}${line}\n`);
  log.append('last\n');

  const sizes = readdirSync(join(home, 'logs')).map((name) => [name, statSync(join(home, 'logs', name)).size]);
  expect(Object.fromEntries(sizes)).toEqual({ 'chatty.log': 5, 'chatty.log.1': 5 * 2 ** 20 });
  expect(log.tail(2)).toEqual(['24', 'last']);
});
