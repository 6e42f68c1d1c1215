import { diffBlocks } from './diff-blocks.js';
import { operationParts } from './operation-parts.js';

const edit = (old_text, new_text) =>
  operationParts({
    kind: 'edit',
    tool: 'Edit',
    cwd: '/p',
    paths: ['a'],
    input: {},
    diffs: [{ path: 'a', old_text, new_text }],
  });

test('shows a long command to its end, its hidden characters, and the arguments beside it', () => {
  const command = `${'x'.repeat(5000)}\u202e\x1b[2J`;
  const input = { command, run_in_background: true };
  expect(operationParts({ kind: 'command', tool: 'Bash', cwd: '/p\nTool: Read', command, paths: [], input })).toEqual([
    { kind: 'fact', label: 'Tool', text: 'Bash' },
    { kind: 'fact', label: 'Directory', text: '/p\\nTool: Read' },
    { kind: 'code', label: 'Command', text: `${'x'.repeat(5000)}\\u{202E}\\u{1B}[2J` },
    { kind: 'code', label: 'Arguments', text: '{\n  "run_in_background": true\n}' },
  ]);
});

test('shows an edit as a diff', () => {
  expect(edit('a\nb\n', 'a\nc\n').at(-1).blocks).toEqual([
    { kind: 'hunk', text: '@@ -1,2 +1,2 @@' },
    { kind: 'context', text: ' a' },
    { kind: 'removed', text: '-b' },
    { kind: 'added', text: '+c' },
  ]);
});

test('shows every line of a rewrite that is too large to compare', () => {
  const lines = (word) => Array.from({ length: 2000 }, (_, at) => `${word}${at}\n`).join('');
  const { blocks } = edit(lines('old'), lines('new')).at(-1);
  expect(blocks.map(({ kind, text }) => [kind, text.split('\n').length])).toEqual([
    ['hunk', 1],
    ['removed', 2000],
    ['added', 2000],
  ]);
});

test('does not take changed lines for a file header', () => {
  const patch = 'diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n--- a/x\n+++ b/x\ndiff --git a/r b/r\n';
  expect(diffBlocks(patch).map(({ kind }) => kind)).toEqual(['header', 'hunk', 'removed', 'added', 'header']);
});
