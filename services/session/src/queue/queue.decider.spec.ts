import { queue, requireQueueRoom } from './queue.decider.js';

const starts = { needs: 'slot', sandbox: 'none', urgent: false };
const works = { needs: 'slot', sandbox: 'alive', urgent: true };
const asks = { needs: 'person', sandbox: 'alive', urgent: true };
const idles = { needs: 'none', sandbox: 'alive', urgent: false };
const stops = { needs: 'slot', sandbox: 'leaving', urgent: false };
const gone = { needs: 'none', sandbox: 'none', urgent: false };

/** Reports each demand in turn, and gives what the queue did on the last. */
function after(limits, ...reports) {
  let state = queue.initial;
  let events = [];
  for (const [session, demand] of reports) {
    events = queue.decide({ limits, report: { session, ...demand } }, state, 0);
    state = events.reduce((next, event) => queue.evolve(next, event, 0), state);
  }
  return events
    .filter(({ type }) => type !== 'queue.reported')
    .map(({ type, data }) => `${type.slice(6)} ${data.session}`);
}

const oneSlot = { slots: 1, alive: 9 };
const twoSandboxes = { slots: 9, alive: 2 };

test('given a full slot, a new session is deferred, and is admitted when the first asks a person', () => {
  expect(after(oneSlot, ['a', starts], ['b', starts])).toEqual(['deferred b']);
  expect(after(oneSlot, ['a', starts], ['b', starts], ['a', asks])).toEqual(['admitted b']);
});

test('a session that has its answer goes before one that has not begun', () => {
  expect(after(oneSlot, ['a', starts], ['a', asks], ['b', starts], ['c', starts], ['a', works], ['b', gone])).toEqual([
    'admitted a',
  ]);
});

test('a run that is stopping keeps its slot until its sandbox is gone', () => {
  expect(after(oneSlot, ['a', starts], ['b', starts], ['a', stops])).toEqual([]);
  expect(after(oneSlot, ['a', starts], ['b', starts], ['a', stops], ['a', gone])).toEqual(['admitted b']);
});

test('when memory is short, the longest-idle sandbox is stopped, and no more than is needed', () => {
  const full = [
    ['a', starts],
    ['b', starts],
    ['b', idles],
    ['a', idles],
    ['c', starts],
  ];
  expect(after(twoSandboxes, ...full)).toEqual(['evicted b', 'deferred c']);
  expect(after(twoSandboxes, ...full, ['c', starts])).toEqual([]);
  expect(after(twoSandboxes, ...full, ['b', gone])).toEqual(['admitted c']);
});

test('a sandbox that waits for a person is never stopped for room, and can go on past those that lack it', () => {
  const full = [
    ['a', starts],
    ['b', starts],
    ['a', asks],
    ['b', asks],
    ['c', starts],
  ];
  expect(after(twoSandboxes, ...full)).toEqual(['deferred c']);
  expect(after(twoSandboxes, ...full, ['a', works])).toEqual(['admitted a']);
});

describe('a parent that waits for its children', () => {
  const tight = { slots: 1, alive: 1 };
  const child = { ...starts, urgent: true, parent: 'p' };
  const family = [
    ['p', works],
    ['stranger', starts],
    ['a', child],
    ['b', child],
    ['p', { ...works, needs: 'children' }],
  ];

  test('gives its slot and its place in memory to a child, before any other session', () => {
    expect(after(tight, ...family)).toEqual(['admitted a']);
  });

  test('lends its place to one child at a time', () => {
    const admitted = (...reports) => after(tight, ...family, ...reports).filter((event) => !event.startsWith('def'));
    expect(admitted(['a', { ...asks, parent: 'p' }])).toEqual([]);
    expect(admitted(['a', idles])).toEqual(['evicted a']);
    expect(admitted(['a', idles], ['a', gone])).toEqual(['admitted b']);
  });
});

test('a new session is refused once 500 are queued', () => {
  const queued = (count) => Array.from({ length: count }, () => ({ ...starts, reason: 'Queued.' }));
  expect(() => requireQueueRoom(queued(499))).not.toThrow();
  expect(() => requireQueueRoom(queued(500))).toThrow('500 sessions are queued');
});
