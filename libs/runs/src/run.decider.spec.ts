import { runs } from './index.js';

const request = { type: 'request', run: 'r', session: 's', spec: { root: 's', lane: 'main' } };
const assign = { type: 'assign', turn: 't', text: 'Go.', time_left_ms: 1000 };
const claim = { type: 'claim', runner: 'one', holder: 'life', tools: [] };
const prompt = { type: 'prompt', epoch: 1, turn: 't', conversation: 'c' };
const ask = { type: 'ask', epoch: 1, question: { approval: 'a', reason: '', operation: {} } };
const answer = { type: 'answer', approval: 'a', decision: { approved: true, by: 'owner' } };
const resume = { type: 'resume', time_left_ms: 500 };
const deliver = { type: 'deliver', epoch: 1, approval: 'a' };
const claimed = [request, assign, claim];
const prompted = [...claimed, prompt];

/** Decides each command in turn, and gives the events of the last, with a turn's outcome. */
function after(...commands) {
  let state = runs.initial;
  let events = [];
  for (const command of commands) {
    events = runs.decide(command, state, 0);
    state = events.reduce((next, event) => runs.evolve(next, event, 0), state);
  }
  return events.map(({ type, data }) => data.outcome ?? type);
}

test('a run is claimed once, and only by the runner that holds its draft', () => {
  expect(after(...claimed, { ...claim, runner: 'two' })).toEqual([]);
  expect(after({ ...request, runner: 'two' }, claim)).toEqual([]);
});

test('a turn is prompted once, and never after a cancel or a stop', () => {
  expect(after(...prompted)).toEqual(['run.prompted']);
  expect(after(...prompted, prompt)).toEqual([]);
  expect(after(...prompted, { type: 'finish', epoch: 1, end: { outcome: 'completed' } }, assign, prompt)).toEqual([]);
  expect(after(...claimed, { type: 'cancel' }, prompt)).toEqual([]);
  expect(after(...claimed, { type: 'stop', reason: 'user' }, prompt)).toEqual([]);
});

test('a lost run ends a prompted turn as unknown, and leaves an unprompted one for another run', () => {
  expect(after(...prompted, { type: 'expire' })).toEqual(['unknown', 'run.lost']);
  expect(after(...claimed, { type: 'expire' })).toEqual(['run.lost']);
  expect(() => after(...claimed, { type: 'expire' }, prompt)).toThrow('taken from its runner');
});

test('a decision is delivered once, and only when the session has its slot again', () => {
  expect(after(...prompted, ask, answer, deliver)).toEqual([]);
  expect(after(...prompted, ask, answer, resume, deliver)).toEqual(['approval.delivered']);
  expect(after(...prompted, ask, answer, resume, deliver, answer, resume, deliver)).toEqual([]);
});

test('a cancel drops open questions, goes out once, and declines late ones', () => {
  const cancel = { type: 'cancel' };
  expect(after(...prompted, ask, cancel)).toEqual(['run.question_dropped', 'run.cancel_requested']);
  expect(after(...prompted, cancel, cancel)).toEqual([]);
  expect(after(...prompted, cancel, ask)).toEqual([]);
  expect(after(...prompted, ask, answer, resume, cancel, deliver)).toEqual([]);
});

test.each([
  ['the user stopped it', [{ type: 'stop', reason: 'user' }], {}, 'stopped'],
  ['its agent broke', [], { error: { code: 'agent_failed' } }, 'failed'],
  ['its host shut down', [], {}, 'unknown'],
])('a run that ends in mid-turn because %s ends the turn once', (_why, before, end, outcome) => {
  expect(after(...prompted, ...before, { type: 'end', epoch: 1, ...end })).toEqual([outcome, 'run.ended']);
});

describe('a run that recovers by replay', () => {
  const working = [request, assign, { ...claim, terms: { recovery: 'replay' } }, prompt];
  const crash = (mark) => [{ type: 'expire' }, { type: 'reclaim', holder: 'next', mark }];
  const crashes = (count, markOf) => Array.from({ length: count }, (_, n) => crash(markOf(n))).flat();

  test('keeps its turn and its questions, under an epoch that refuses the last holder', () => {
    expect(after(...working, ask, { type: 'expire' })).toEqual(['run.lost']);
    expect(after(...working, ask, ...crash('m'), answer, resume, { ...deliver, epoch: 3 })).toEqual([
      'approval.delivered',
    ]);
    expect(() => after(...working, ...crash('m'), ask)).toThrow('taken from its runner');
  });

  test('is given up when it keeps crashing, and sooner if it comes no further', () => {
    expect(after(...working, ...crashes(5, () => 'm'))).toEqual(['run.reclaimed']);
    expect(after(...working, ...crashes(6, () => 'm'))).toEqual(['unknown']);
    expect(after(...working, ...crashes(100, String))).toEqual(['run.reclaimed']);
    expect(after(...working, ...crashes(101, String))).toEqual(['unknown']);
  });

  test('does not go on after a cancel, or once it is abandoned', () => {
    expect(after(...working, { type: 'expire' }, { type: 'cancel' }, crash('m')[1])).toEqual([]);
    expect(after(...working, { type: 'expire' }, { type: 'settle', abandoned: true })).toEqual([
      'unknown',
      'run.ended',
    ]);
  });
});
