import { runs } from '@harness/runs';
import { nextStep } from './next-step.js';
import { evolveSession, timeLeftMs } from './session.state.js';

const HOUR_MS = 3_600_000;
const spec = { budget: { max_wall_seconds: 3600 }, ancestors: [] };
const noChildren = { busy: new Set(), stopping: false };

const working = [
  { type: 'session.created', data: { session: 's', ...spec } },
  { type: 'message.queued', data: { turn: 't', text: 'Go.' } },
  { type: 'turn.started', data: { turn: 't' } },
  { type: 'session.slot_taken', data: {} },
  { type: 'session.run_requested', data: { run: 'r' } },
].reduce((session, event) => evolveSession(session, event, 0), undefined);

const prompted = [
  [0, { type: 'request', run: 'r', session: 's', spec }],
  [0, { type: 'assign', turn: 't', text: 'Go.', time_left_ms: HOUR_MS }],
  [0, { type: 'claim', runner: 'one', holder: 'life', terms: {} }],
  [0, { type: 'prompt', epoch: 1, turn: 't', conversation: 'c' }],
];

/** Has the session follow each command of its run at the time given, and gives the working time that is left. */
function timeLeftAfter(...commands) {
  let [session, run] = [working, runs.initial];
  for (const [now_ms, command] of [...prompted, ...commands]) {
    run = runs.decide(command, run, now_ms).reduce((state, event) => runs.evolve(state, event, now_ms), run);
    for (let step; (step = nextStep(session, run, noChildren, now_ms))?.event;) {
      session = evolveSession(session, step.event, now_ms);
    }
  }
  return timeLeftMs(session, 99 * HOUR_MS);
}

test('a turn is charged the time for which it had a slot', () => {
  expect(timeLeftAfter([1000, { type: 'finish', epoch: 1, end: { outcome: 'completed' } }])).toBe(HOUR_MS - 1000);
});

test('a night with the machine off, and a day until the run is reconciled, cost no working time', () => {
  expect(timeLeftAfter([8 * HOUR_MS, { type: 'expire' }], [32 * HOUR_MS, { type: 'settle' }])).toBe(HOUR_MS);
});
