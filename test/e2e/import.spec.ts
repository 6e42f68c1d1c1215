import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bash } from '../support/agent-calls.js';
import { TestHost } from '../support/host.js';
import { writeFiles } from '../support/repository.js';
import { steps } from '../support/scripted-model/index.js';
import { runTask } from '../support/sessions.js';

let host: TestHost;

beforeAll(async () => {
  host = await TestHost.start();
  writeFiles(host.scratch, {
    '.claude/CLAUDE.md': 'Call me Captain.\n',
    '.claude/settings.json': '{"hooks":"canary"}',
    '.claude/.credentials.json': 'canary',
    '.claude/commands/git/tidy.md': '---\nallowed-tools: Bash\n---\nTidy $1.\n',
    'dotfiles/chart/SKILL.md': '---\ndescription: Draws sea charts.\n---\nRun draw.sh.\n',
    'dotfiles/chart/draw.sh': '#!/bin/sh\necho a fine chart\n',
    'dotfiles/chart/map.png': Buffer.alloc(1.5e6, 0xff),
    'dotfiles/chart/.env': 'canary',
    'dotfiles/chart/server.pem': 'canary',
    '.claude/skills/.keep': '',
    '.codex/AGENTS.md': 'Answer in verse.\n',
    '.codex/auth.json': 'canary',
    '.codex/prompts/rhyme.md': 'Rhyme it.\n',
  });
  const at = (path) => join(host.scratch, path);
  chmodSync(at('dotfiles/chart/draw.sh'), 0o755);
  symlinkSync(at('dotfiles/chart'), at('.claude/skills/chart'));
  symlinkSync(at('dotfiles/chart'), at('dotfiles/chart/loop'));
  symlinkSync(at('.codex/auth.json'), at('.codex/prompts/auth.md'));
});

afterAll(() => host?.stop());

async function systemPrompt() {
  const task = host.prompt({ text: 'Aye.' });
  await runTask(host.api, { task });
  return JSON.stringify(host.requestsFor(task)[0].body.system);
}

test('a dry run shows the files, and with no terminal and no token nothing is imported', async () => {
  const { stdout } = await host.cli(['import', 'claude-code', '--dry-run']);
  expect(stdout).toMatch(/Call me Captain[^]*chart\/draw\.sh[^]*server\.pem: it may hold credentials[^]*Nothing was/);
  expect(await host.cli(['import', 'claude-code'])).toMatchObject({ stderr: expect.stringContaining('Only a person') });
  expect(await systemPrompt()).not.toContain('Captain');
});

test('imported files reach the agent read-only, without settings or credentials, until they are removed', async () => {
  const paths = async (source) => (await host.json('import', source)).files.map(({ path }) => path);
  expect(await paths('claude-code')).toEqual([
    'CLAUDE.md',
    '.claude/skills/chart/SKILL.md',
    '.claude/skills/chart/draw.sh',
    '.claude/skills/chart/map.png',
    '.claude/commands/git/tidy.md',
  ]);
  expect(await paths('codex')).toEqual(['AGENTS.md', '.codex/prompts/rhyme.md']);

  const skill = '/.harness/personal/claude-code/.claude/skills/chart';
  const expanded =
    'The user called the command /git:tidy, from /.harness/personal/claude-code/.claude/commands/git/tidy.md:\n\nTidy main.\n\nArguments: main';
  host.scripts.set(
    expanded,
    steps(bash(`cd ${skill}; ./draw.sh; wc -c map.png; touch new; grep -r canary /.harness/personal`)),
  );
  await runTask(host.api, { task: '/git:tidy main' });
  const { body, results } = host.requestsFor(expanded).at(-1);
  expect(JSON.stringify(body.system)).toMatch(/Call me Captain.*Answer in verse.*SKILL\.md\): Draws sea charts/);
  expect(results[0].text).toMatch(/a fine chart\n1500000 map.png\n.*Read-only file system$/);

  await host.json('import', 'claude-code', '--remove');
  expect((await systemPrompt()).match(/Captain|verse\.|sea charts/g)).toEqual(['verse.']);
  expect(readdirSync(join(host.home, 'coding/personal'))).toHaveLength(1);
});

test.each([
  [['.claude/settings.json']],
  [['.claude/skills/a/../../../../out.md']],
  [['.claude/skills/a/id_rsa']],
  [['.claude/skills/a/b', '.claude/skills/a/b/c']],
])('the host refuses %j', async (paths) => {
  const files = paths.map((path) => ({ path, content_base64: '' }));
  await expect(host.api.import_personal({ source: 'codex', files })).rejects.toMatchObject({ code: 'invalid_input' });
});
