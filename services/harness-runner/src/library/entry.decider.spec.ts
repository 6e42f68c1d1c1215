import { LIBRARY_LIMITS } from '@harness/contracts';
import { entries } from './entry.decider.js';

const origin = { session: 's', turn: 't' };
const save = (blob: string, kind = 'note') => ({
  type: 'save',
  draft: { project: '/p', name: 'n', kind, description: 'd', origin, blob },
});

function after(...commands) {
  return commands.reduce(
    (state, command) =>
      entries.decide(command, state, 0).reduce((next, event) => entries.evolve(next, event, 0), state),
    entries.initial,
  );
}

test('a save adds a version and leaves the others, each with its own uses', () => {
  const { doc } = after(save('a'), { type: 'use', version: 1 }, save('b'), save('b'));
  expect(doc.versions).toMatchObject([
    { version: 1, blob: 'a', uses: 1, origin },
    { version: 2, blob: 'b', uses: 0, origin },
  ]);
});

test('a number is not used again after a forgetting', () => {
  expect(after(save('a'), { type: 'forget' }).doc).toBeUndefined();
  expect(after(save('a'), { type: 'forget' }, save('b', 'snippet')).doc.versions).toMatchObject([{ version: 2 }]);
});

test('a note cannot take the place of a snippet, and versions are bounded', () => {
  expect(() => after(save('a', 'snippet'), save('b'))).toThrow('n is a snippet');
  expect(() => after(...Array.from({ length: LIBRARY_LIMITS.versions + 1 }, (_, n) => save(String(n))))).toThrow(
    'versions',
  );
});
