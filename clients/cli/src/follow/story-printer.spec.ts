import { stripVTControlCharacters } from 'node:util';
import { StoryPrinter } from './story-printer.js';

const message = (text, complete = false) => ({ key: 'm', lane: 'main', kind: 'message', text, complete });
const call = (key, status, output) => ({ key, lane: 'main', kind: 'tool_call', title: key, status, output });

function start() {
  let output = '';
  const printer = new StoryPrinter((text) => (output += text), 'main', true);
  return { printer, screen: () => stripVTControlCharacters(output) };
}

function printed(...entries) {
  const { printer, screen } = start();
  for (const entry of entries) printer.show(entry);
  return screen();
}

test('prints streamed text once, even when a character is split and the answer repeats it', () => {
  const end = { lane: 'main', kind: 'turn_end', outcome: 'completed', answer: 'Hi 🙂!' };
  expect(printed(message('Hi \ud83d'), { ...message('Hi 🙂'), added: '\ude42' }, message('Hi 🙂!', true), end)).toBe(
    'Hi 🙂!',
  );
});

test('prints the completed text anew when the deltas were wrong', () => {
  expect(printed(message('draft'), message('final', true))).toBe('draft\nfinal');
});

test('spells out escape sequences in messages, titles and output', () => {
  expect(printed(message('\x1b[2J', true), call('\x1b]0;x\x07', 'completed', '\x9b1m'))).toBe(
    '\\u{1B}[2J\n• \\u{1B}]0;x\\u{7}\n    \\u{9B}1m\n',
  );
});

test('puts each result under its own call', () => {
  const entries = [call('a', 'running'), call('b', 'running'), call('b', 'completed', '2'), call('a', 'failed', '1')];
  expect(printed(...entries)).toBe('• a\n• b\n    2\n• a\n    1\n    Failed\n');
});

test('holds the story back while a question is on the screen', async () => {
  const { printer, screen } = start();
  const during = await printer.hold(async () => {
    printer.show(message('later', true));
    return screen();
  });
  expect([during, screen()]).toEqual(['', 'later']);
});

test("prints sub-agents' text in whole lines, each marked with its lane", () => {
  const [one, two] = [{ lane: 'codex-1' }, { lane: 'native-2' }];
  const screen = printed(
    { ...message('On'), ...one },
    { ...call('ls', 'completed', 'a.txt'), ...two },
    { ...message('One\nTwo', true), ...one },
    { kind: 'turn_end', outcome: 'completed', answer: 'One\nTwo', ...one },
  );
  expect(screen).toBe('[native-2] • ls\n[native-2]     a.txt\n[codex-1] One\n[codex-1] Two\n[codex-1] Finished.\n');
});
