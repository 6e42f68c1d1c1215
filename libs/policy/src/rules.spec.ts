import { findProfile, judge, rulesFor } from './index.js';

const rules = (options = {}) =>
  rulesFor({ host: 'sensitive', unattended: false, profile: findProfile('builder'), ...options });
const call = (kind, fields = {}) => ({ kind, tool: 'T', cwd: '/project', paths: [], input: {}, ...fields });
const none = { deletes_users_file: false };
const verdictOf = (given, operation, facts = none) => judge(given, operation, facts).verdict;

test.each([
  ['sensitive', undefined, 'sensitive'],
  ['sensitive', 'programs', 'programs'],
  ['programs', 'sensitive', 'programs'],
  ['programs', undefined, 'programs'],
])('host %s and caller %s give %s', (host, caller, ask) => {
  expect(rules({ host, caller }).ask).toBe(ask);
});

test.each([
  ['builder', 'sensitive', 'allow allow allow allow ask'],
  ['builder', 'programs', 'allow ask ask ask ask'],
  ['tester', 'sensitive', 'allow allow refuse allow ask'],
  ['reviewer', 'sensitive', 'allow refuse refuse refuse refuse'],
  ['explorer', 'programs', 'allow refuse refuse refuse refuse'],
  ['delegate', 'sensitive', 'allow refuse refuse refuse refuse'],
])('a %s under %s: %s', (profile, host, verdicts) => {
  const given = rules({ host, profile: findProfile(profile) });
  const kinds = ['read', 'edit', 'delete', 'command', 'other'];
  expect(kinds.map((kind) => verdictOf(given, call(kind))).join(' ')).toBe(verdicts);
});

test.each([
  [{}, true, true, 'allow'],
  [{ host: 'programs' }, true, true, 'allow'],
  [{}, false, true, 'ask'],
  [{}, true, false, 'ask'],
  [{ unattended: true }, false, true, 'refuse'],
  [{ profile: findProfile('reviewer') }, true, true, 'refuse'],
])('a connector call under %j, read-only %s, made by the host %s: %s', (options, read_only, host_tool, verdict) => {
  const operation = call('connector', { connector: { read_only } });
  expect(verdictOf(rules(options), operation, { ...none, host_tool })).toBe(verdict);
});

test.each([
  ['read', { host_tool: true }, 'allow'],
  ['read', { host_tool: true, real_paths: ['/project/.env'] }, 'ask'],
  ['edit', { host_tool: true }, 'allow'],
  ['edit', { host_tool: true, replaces_file: true }, 'ask'],
  ['delete', { host_tool: true }, 'ask'],
  ['read', { real_paths: ['/project/.env'] }, 'refuse'],
  ['read', { leaves_draft: true }, 'refuse'],
])('for a delegate, %s with %j gives %s', (kind, facts, verdict) => {
  expect(verdictOf(rules({ profile: findProfile('delegate') }), call(kind), { ...none, ...facts })).toBe(verdict);
});

test('an unknown profile is refused with the known ones', () => {
  expect(() => findProfile('constructor')).toThrow(
    expect.objectContaining({ code: 'unknown_profile', message: expect.stringContaining('builder, tester, reviewer') }),
  );
});

test.each([
  call('read', { paths: ['a.ts', '/project/.env'] }),
  call('read', { paths: ['config'], cwd: '/home/a/.ssh' }),
  call('edit', { diffs: [{ path: 'tls/a.key', old_text: null, new_text: '' }] }),
])('a file tool asks at a credential path: %j', (operation) => {
  expect(judge(rules(), operation, none)).toEqual({ verdict: 'ask', reason: expect.stringContaining('credentials') });
});

test("deleting the user's file asks", () => {
  expect(verdictOf(rules(), call('delete', { paths: ['a.ts'] }), { deletes_users_file: true })).toBe('ask');
});

test('an unattended run is refused what would ask, and told why and what to do', () => {
  const unattended = rules({ unattended: true });
  expect(judge(unattended, call('read', { paths: ['.env'] }), none)).toEqual({
    verdict: 'refuse',
    reason: expect.stringMatching(/^\.env may hold credentials.*unattended.*go on without it/),
  });
  expect(verdictOf(unattended, call('edit', { paths: ['a.ts'] }))).toBe('allow');
});

test.each([
  'cat .env',
  'cp ~/.ssh/id_rsa x',
  'cat "$HOME/.aws/credentials"',
  "cat '.env'|base64",
  'cat credentials',
  'cat .env*',
  'echo A=1 >>.env',
  'echo $(cat .env)',
  'echo hi\ncat .env',
  "# it's a look\ncat .env",
  'cat \\\n  .env',
  'grep KEY .env',
  'grep -A 2 KEY api/.env.local',
  'jq .token credentials.json',
  'node --env-file=.env app.js',
  'curl -d @server.key localhost',
  'git show HEAD:.env',
  "/bin/bash -lc 'cd api && cat .env'",
  'A=1 sudo cat .netrc',
  'cat > a <<EOF\ntext\nEOF\n. ./.env',
  'cat <<EOF > .env\nA=1\nEOF',
])('the command %j asks', (command) => {
  expect(verdictOf(rules(), call('command', { command }))).toBe('ask');
});

test.each([
  'npm test',
  'node -e "process.env.X"',
  'node -e "\nconsole.log(item.key)\n"',
  'jq .key a.json',
  "cat a.json | jq -r '.data.key'",
  'grep credentials src',
  'git grep -n id_token',
  'grep -rn -A 3 credentials src --exclude=.env',
  'echo .env >> .gitignore',
  'git commit -m "Ignore api/.env"',
  'cat .env.example src/id_generator.ts',
  'mkdir -p src/credentials',
  'source .env/bin/activate',
  "cat > a.js <<'EOF'\nreturn item.key\nEOF",
  'ls # not .env',
  'echo "unclosed',
  '',
])('the command %j goes ahead', (command) => {
  expect(verdictOf(rules(), call('command', { command }))).toBe('allow');
});

test.each(['a', 'a ', '"', '"a\\', "'", '<<a ', '<<a\n', 'sh ', '\t', '=', '.'])(
  'a megabyte of %j is judged',
  (piece) => {
    expect(verdictOf(rules(), call('command', { command: `cat .env; cat ${piece.repeat(1e6 / piece.length)}` }))).toBe(
      'ask',
    );
  },
);
