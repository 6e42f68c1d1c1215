import { loadSettings } from '@harness/platform';
import { checkPaths, configOf, overruled } from './service-settings.js';

const settingsWith = (variables = {}) =>
  loadSettings({ HARNESS_HOME: '/nowhere/me/home', HARNESS_WORKSPACE_ROOTS: '/nowhere/me', ...variables });
const addresses = { database_url: 'postgres://inside', nats_url: 'nats://inside', proxy_url: 'http://inside' };

test('only budget gets a key, only it and the runner get the proxy, and all get the other settings', () => {
  const config = { openai: { api_key: 'secret', base_url: 'http://model' }, proxy_url: 'http://own' };
  const seen = (['settings', 'gateway', 'budget', 'runner'] as const).map((name) => {
    const { openai, proxy_url } = configOf(name, config, settingsWith(), addresses);
    return [openai, proxy_url];
  });
  const keyless = { base_url: 'http://model' };
  expect(seen).toEqual([
    [keyless, undefined],
    [keyless, undefined],
    [config.openai, 'http://inside'],
    [keyless, 'http://inside'],
  ]);
});

test('settings that Compose decides are named, but for a port that agrees', () => {
  expect(overruled({ port: 8790, agent: 'codex', nats_url: 'nats://own' }, settingsWith())).toEqual(['nats_url']);
  expect(overruled({ port: 9000 }, settingsWith())).toEqual(['port']);
});

test('a path that its container could not see is refused, with the way out', () => {
  const check = (variables) => () => checkPaths(settingsWith(variables), '/nowhere/me');
  expect(check({ HARNESS_CODING_ROOT: '/nowhere/me/drafts' })).not.toThrow();
  expect(check({ HARNESS_WORKSPACE_ROOTS: '/nowhere/me/a:/nowhere/meet' })).toThrow(/meet is outside.*WORKSPACE_MOUNT/);
  expect(check({ HARNESS_CODING_ROOT: '/drafts' })).toThrow('/drafts is outside');
  expect(check({ HARNESS_REGISTRY: '/nowhere/me/registry.json' })).toThrow('must be in /nowhere/me/home');
});
