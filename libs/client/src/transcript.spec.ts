import { Transcript } from './transcript.js';

const event = (seq, type, data, lane = 'main') => ({ kind: 'event', event: { seq, type, time: 'T', lane, data } });
const delta = (offset, text, lane = 'main') => ({
  kind: 'delta',
  delta: { turn: 't', lane, item: 'm', kind: 'message', offset, text },
});
const completed = (seq, text) => event(seq, 'item.completed', { turn: 't', item: { id: 'm', kind: 'message', text } });
const call = (id, status) => ({ turn: 't', item: { id, kind: 'tool_call', title: id, operation: {}, status } });

function fold(...frames) {
  const transcript = new Transcript();
  for (const frame of frames) transcript.apply(frame);
  return transcript;
}
const field = (transcript, name) => [...transcript.entries.values()].map((entry) => entry[name]);

test('joins deltas by offset, through repeats and overlaps', () => {
  expect(field(fold(delta(0, 'Hel'), delta(0, 'Hel'), delta(2, 'llo')), 'text')).toEqual(['Hello']);
});

test('shows nothing past a gap until the completed item heals it', () => {
  const frames = [delta(0, 'one '), delta(8, 'three')];
  expect(field(fold(...frames), 'text')).toEqual(['one ']);
  expect(field(fold(...frames, completed(1, 'one two three')), 'text')).toEqual(['one two three']);
});

test('takes the completed item over deltas that come before or after it', () => {
  expect(field(fold(delta(0, 'draft'), completed(1, 'final'), delta(5, '!')), 'text')).toEqual(['final']);
});

test('keeps items of one id apart by lane', () => {
  expect(field(fold(delta(0, 'a'), delta(0, 'b', 'child')), 'text')).toEqual(['a', 'b']);
});

test('passes over repeated and unknown events', () => {
  const prompt = event(1, 'message.queued', { turn: 't', text: 'go' });
  const transcript = fold(prompt, event(2, 'budget.settled', {}));
  expect(transcript.apply(prompt)).toEqual([]);
  expect([transcript.seq, field(transcript, 'kind')]).toEqual([2, ['prompt']]);
});

test('marks a call that its turn left running as unknown, in its place', () => {
  const transcript = fold(
    event(1, 'item.started', call('a', 'running')),
    event(2, 'item.started', call('b', 'running')),
    event(3, 'item.completed', call('b', 'completed')),
    event(4, 'turn.ended', { turn: 't', outcome: 'unknown' }),
  );
  expect(field(transcript, 'status')).toEqual(['unknown', 'completed', undefined]);
  expect(transcript.endOf('t')).toEqual({ turn: 't', outcome: 'unknown' });
});

test('holds an approval as pending until it is decided or withdrawn', () => {
  const transcript = fold(
    ...['a', 'b', 'c'].map((id, at) => event(at + 1, 'approval.requested', { id })),
    event(4, 'approval.decided', { id: 'a', approved: false, by: 'owner' }),
    event(5, 'approval.withdrawn', { id: 'b' }),
  );
  expect([...transcript.pending.keys()]).toEqual(['c']);
  expect(field(transcript, 'approval').map(({ status }) => status)).toEqual(['denied', 'withdrawn', 'pending']);
});
