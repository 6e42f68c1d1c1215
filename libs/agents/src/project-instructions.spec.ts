import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSettings } from '@harness/platform';
import { createExecutor } from '@harness/sandbox';
import { writeFiles } from '../../../test/support/repository.js';
import { readGuidance } from './project-instructions.js';

let root, draft, sandbox;

const read = (cwd = '/project') =>
  readGuidance({ sandbox, cwd, profile: { name: 'a', instructions: 'Build.', tools: [] } });

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'harness-guidance-'));
  mkdirSync((draft = join(root, 'draft')));
  sandbox = await createExecutor(loadSettings({ HARNESS_HOME: root })).start({
    id: 'run',
    mounts: [{ source: draft, target: '/project' }],
    onConnection: (connection) => connection.destroy(),
  });
});

afterEach(async () => {
  await sandbox.stop();
  rmSync(root, { recursive: true });
});

test('instructions come outermost first and once each, and never from a secret or a pipe', async () => {
  writeFiles(draft, {
    'AGENTS.md': 'Outer é.',
    '.env': 'canary',
    'my app/GEMINI.md': 'Inner.',
    'other/AGENTS.md': 'Aside.',
  });
  symlinkSync('AGENTS.md', join(draft, 'CLAUDE.md'));
  symlinkSync('.env', join(draft, 'GEMINI.md'));
  execFileSync('mkfifo', [join(draft, 'my app/AGENTS.md')]);
  const { instructions } = await read('/project/my app');
  expect(instructions.match(/Build|Outer é|Inner|Aside|canary/g)).toEqual(['Build', 'Outer é', 'Inner']);
});

test('a project with none adds nothing, and a long file says where its rest is', async () => {
  expect((await read()).instructions).toBe('Build.');
  writeFiles(draft, { 'AGENTS.md': 'a'.repeat(5e6) });
  const { instructions } = await read();
  expect(instructions.length).toBeLessThan(41_000);
  expect(instructions).toContain('Read the rest in /project/AGENTS.md');
});

test('skills are indexed, but for one that only the user may call', async () => {
  writeFiles(draft, {
    '.agents/skills/fold/SKILL.md': '---\r\ndescription: >\r\n  Folds\r\n  paper.\r\n---\r\nCrease.',
    '.claude/skills/loose/SKILL.md': '---\ndescription: Use when: cutting\n---\nSnip.',
    '.claude/skills/ship/SKILL.md': '---\ndescription: Ships.\ndisable-model-invocation: true\n---\nSail.',
  });
  const guidance = await read();
  expect(guidance.instructions.match(/^- .*/gm)).toEqual([
    '- fold (/project/.agents/skills/fold/SKILL.md): Folds paper.',
    expect.stringMatching(/^- loose .*Use when: cutting$/),
  ]);
  expect(guidance.expand('/ship today')).toMatch(/SKILL.md:\n\nSail.\n\nArguments: today$/);
});

test("each agent's commands expand, the nearest wins, and other messages stay as they are", async () => {
  writeFiles(draft, {
    '.claude/commands/fix.md': 'Outer.',
    'app/.claude/commands/fix.md': '---\nmodel: opus\n---\nFix $2 in $1, given $ARGUMENTS.',
    '.gemini/commands/git/log.toml': 'prompt = "Explain {{args}}."',
    '.gemini/commands/broken.toml': 'prompt = ',
  });
  const guidance = await read('/project/app');
  const body = (message) => guidance.expand(message).split('\n\n').at(-1);
  expect(body('/fix "a b" $&')).toBe('Fix $& in a b, given "a b" $&.');
  expect(body('/git:log the merge')).toBe('Explain the merge.');
  for (const message of ['/broken', '/etc/hosts is odd', 'Run /fix']) expect(guidance.expand(message)).toBe(message);
});
