import { loadSettings, packagePath } from '@harness/platform';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';

function homeWith(config) {
  const home = mkdtempSync(join(tmpdir(), 'harness-settings-'));
  writeFileSync(join(home, 'config.toml'), config);
  return home;
}

test('an empty home has the documented defaults', () => {
  expect(loadSettings({ HARNESS_HOME: homeWith('') })).toMatchObject({
    port: 8790,
    workspace_roots: [homedir()],
    approvals: { ask: 'sensitive' },
    budget: { session_usd: 10, session_seconds: 3600, day_usd: 50 },
    runs: { slots: 4, idle_seconds: 600 },
  });
});

test('the environment overrides a file saved on Windows, and ambient keys are not read', () => {
  const settings = loadSettings({
    HARNESS_HOME: homeWith('\ufeffport = 9000\r\n[budget]\r\nday_usd = 5\r\nsession_usd = 1\r\n'),
    HARNESS_BUDGET_DAY_USD: '7',
    HARNESS_WORKSPACE_ROOTS: '/a:/b',
    ANTHROPIC_API_KEY: 'ambient',
  });
  expect(settings).toMatchObject({ port: 9000, budget: { day_usd: 7, session_usd: 1 }, workspace_roots: ['/a', '/b'] });
  expect(settings.anthropic.api_key).toBeUndefined();
});

test.each([
  ['prot = 1', {}, /config\.toml: Unrecognized key: "prot"/],
  ['[approvals]\nask = "never"', {}, /config\.toml approvals\.ask: /],
  ['\nport = ', {}, /config\.toml, line 2: /],
  ['', { HARNESS_PORT: 'eighty' }, /^HARNESS_PORT: /],
])('a bad setting is named: %j %j', (config, env, message) => {
  expect(() => loadSettings({ HARNESS_HOME: homeWith(config), ...env })).toThrow(message);
});

test('shipped files are found from the package root', () => {
  expect(packagePath('migrations')).toBe(join(process.cwd(), 'migrations'));
});
