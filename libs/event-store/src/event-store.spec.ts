import { randomUUID } from 'node:crypto';
import { HarnessError } from '@harness/contracts';
import { createLog } from '@harness/platform';
import pg from 'pg';
import { eventually } from '../../../test/support/eventually.js';
import { startServers } from '../../../test/support/servers.js';
import { Dispatcher, EventStore, Lease, migrate, openDatabase, Outbox, watchLeases } from './index.js';

const log = createLog('test', 'silent');
let servers;
let database;
let outbox;
let store: EventStore;
let published = [];
let busIsUp = true;

const query = async (text, values = []) => (await database.$client.query(text, values)).rows;
const seqsOf = async (timeline) => query('select seq, stream from events where timeline = $1 order by seq', [timeline]);

function append(stream, version, data = {}, timeline = stream) {
  const event = { stream, version: version + 1, timeline, lane: '', type: 'tested', data, time_ms: Date.now() };
  return { expects: [{ stream, version }], events: [event] };
}

/** Counts up to a limit. */
const counters = {
  name: 'counter',
  long: true,
  initial: 0,
  decide({ limit }, count) {
    if (count >= limit) throw new HarnessError('wrong_state', 'At the limit.');
    return [{ type: 'counted', data: {} }];
  },
  evolve: (count) => count + 1,
};
const count = (id, limit) => async (work) => (await work.decide(counters, id, { limit })).state;

beforeAll(async () => {
  servers = await startServers();
  await Promise.all([migrate(servers.database_url), migrate(servers.database_url)]);
  database = openDatabase(servers.database_url, 10_000);
  outbox = new Outbox(
    database,
    async (message) => {
      if (!busIsUp) throw new Error('The bus is away.');
      published.push(message);
    },
    log,
  );
  outbox.startSweep(['events', 'someone']);
  store = new EventStore(database, outbox);
});

afterAll(async () => {
  await outbox?.close();
  await database?.$client.end();
  await servers?.stop();
});

describe('a commit', () => {
  test('fails alone when its version is wrong or Postgres refuses it, and stores nothing', async () => {
    const [a, b, c] = [randomUUID(), randomUUID(), randomUUID()];
    const receipts = [{ id: b, digest: 'd', reply: { value: 1 } }];
    const results = await Promise.allSettled([
      store.commit(append(a, 0)),
      store.commit({ ...append(b, 5), receipts }),
      store.commit({ ...append(c, 0), rows: [{ table: 'no_such_table', id: 'x' }] }),
      store.commit(append(a, 0)),
    ]);
    expect(results.map((result) => result.value ?? result.status)).toEqual([
      'committed',
      'conflict',
      'rejected',
      'conflict',
    ]);
    expect(await query('select stream from events where stream = any($1)', [[a, b, c]])).toEqual([{ stream: a }]);
    expect(await store.savedReply(receipts[0])).toBeUndefined();
  });

  test.each([
    ['commits', ['first', 'second']],
    ['rolls back', ['second']],
  ])('behind a writer that waits and then %s leaves no gap, and a reader misses nothing', async (end, expected) => {
    const timeline = randomUUID();
    const [event] = append(`first-${timeline}`, 0, {}, timeline).events;
    const slow = new pg.Client(servers.database_url);
    await slow.connect();
    await slow.query('begin');
    const events = JSON.stringify([{ n: 0, ...event, data: '{}' }]);
    await slow.query("select commit_batch($1, '[]', '[]', $2, '[]', '[]')", [[randomUUID()], events]);

    const second = store.commit(append(`second-${timeline}`, 0, {}, timeline));
    await eventually(async () => (await query('select from pg_locks where not granted')).length > 0);
    expect(await seqsOf(timeline)).toEqual([]);
    await slow.query(end === 'commits' ? 'commit' : 'rollback');
    await Promise.all([second, slow.end()]);

    expect(await seqsOf(timeline)).toEqual(expected.map((name, n) => ({ seq: n + 1, stream: `${name}-${timeline}` })));
  });

  test('from two processes on many streams numbers one timeline without a gap', async () => {
    const timeline = randomUUID();
    const writers = [store, new EventStore(database, outbox)];
    await Promise.all(
      Array.from({ length: 8 }, async (_each, n) => {
        for (let version = 0; version < 25; version++) {
          await writers[n % 2].commit(append(`${timeline}-${n}`, version, {}, timeline));
        }
      }),
    );
    expect((await seqsOf(timeline)).map(({ seq }) => seq)).toEqual(Array.from({ length: 200 }, (_each, n) => n + 1));
  });

  test('keeps U+0000, half an emoji, a whole one and a literal backslash-u0000, in keys and values', async () => {
    const stream = randomUUID();
    const data = Object.fromEntries(['a\0b', '\ud83d', '🙂', '\\u0000'].map((text) => [text, text]));
    const request = { id: stream, digest: 'd' };
    await store.commit({ ...append(stream, 0, data), receipts: [{ ...request, reply: { value: data } }] });
    expect(await store.readStream(stream, 0)).toMatchObject([{ data }]);
    expect(await store.savedReply(request)).toEqual({ value: data });
  });

  test('keeps 5 MB whole in a blob, and sends the bus only a reference', async () => {
    const stream = randomUUID();
    const data = { id: 'kept', output: 'é'.repeat(2_500_000) };
    await store.commit(append(stream, 0, data));

    expect((await store.readStream(stream, 0))[0].data).toEqual(data);
    const [row] = await query('select data from events where stream = $1', [stream]);
    expect(JSON.parse(row.data)).toEqual({ id: 'kept', output: `${'é'.repeat(2048)}…[cut]` });
    expect(published.at(-1).args).toEqual([{ timeline: stream, seq: 1, types: ['tested'] }]);
  });

  test('that is sent again after its answer was lost counts as committed, once', async () => {
    const stream = randomUUID();
    const twice = {
      $client: {
        query: (statement) => database.$client.query(statement).then(() => database.$client.query(statement)),
      },
    };
    const retrying = new EventStore(Object.setPrototypeOf(twice, database), outbox);
    expect(await retrying.commit(append(stream, 0))).toBe('committed');
    expect(await seqsOf(stream)).toHaveLength(1);
  });
});

describe('the outbox', () => {
  test('sends what the bus missed, keeps a command until it is handled, and then drains', async () => {
    const stream = randomUUID();
    busIsUp = false;
    await store.commit({ ...append(stream, 0), reactions: [{ address: 'someone', name: 'act', args: { stream } }] });
    published = [];
    busIsUp = true;

    const sent = (name) =>
      published.filter((message) => message.name === name && JSON.stringify(message.args).includes(stream));
    await eventually(() => sent('events').length > 0 && sent('act').length >= 2);
    outbox.settle(sent('act')[0].id);
    await eventually(async () => (await query('select from outbox')).length === 0);
  });

  test('holds a deadline until it is due', async () => {
    const deadlines = [1, 3_600_000].map((after_ms) => ({
      address: 'someone',
      name: 'wake',
      args: { after_ms },
      after_ms,
    }));
    await store.commit({ expects: [], events: [], reactions: deadlines });
    await eventually(() => published.some(({ name }) => name === 'wake'));
    expect(published.filter(({ name }) => name === 'wake')).toMatchObject([{ args: { after_ms: 1 } }]);
  });
});

describe('the dispatcher', () => {
  test('holds a limit against two processes with stale caches', async () => {
    const id = randomUUID();
    const dispatchers = [new Dispatcher(store), new Dispatcher(new EventStore(database, outbox))];
    const results = await Promise.allSettled(
      Array.from({ length: 300 }, (_each, n) => dispatchers[n % 2].run(id, count(id, 150))),
    );

    const counted = results.flatMap((result) => result.value ?? []).sort((a, b) => a - b);
    expect(counted).toEqual(Array.from({ length: 150 }, (_each, n) => n + 1));
    expect((await store.readSnapshot(`counter-${id}`)).version).toBeGreaterThanOrEqual(100);
    expect(await new Dispatcher(store).read(counters, id)).toBe(150);
  });

  test('gives a repeated request its first reply, a refusal too, and refuses its id for other arguments', async () => {
    const id = randomUUID();
    const [one, other] = [new Dispatcher(store), new Dispatcher(new EventStore(database, outbox))];
    const request = { id, digest: 'same' };
    expect(await Promise.all([one, one, other, other].map((each) => each.run(id, count(id, 9), request)))).toEqual([
      1, 1, 1, 1,
    ]);
    await expect(one.run(id, count(id, 9), { id, digest: 'other' })).rejects.toMatchObject({
      code: 'request_id_reused',
    });

    const refused = { id: `${id} again`, digest: 'same' };
    await expect(one.run(id, count(id, 1), refused)).rejects.toMatchObject({ code: 'wrong_state' });
    await expect(one.run(id, count(id, 9), refused)).rejects.toMatchObject({ code: 'wrong_state' });
    expect(await one.read(counters, id)).toBe(1);
  });

  test('stores nothing of a job that is refused halfway, and all of the jobs beside it', async () => {
    const id = randomUUID();
    const dispatcher = new Dispatcher(store);
    const halfway = (work) => count(id, 9)(work).then(() => count(id, 0)(work));
    const results = await Promise.allSettled(
      [count(id, 9), halfway, count(id, 9)].map((job) => dispatcher.run(id, job)),
    );
    expect(results.map((result) => result.value ?? result.status)).toEqual([1, 'rejected', 2]);
  });
});

test('a lease that is no longer renewed expires, and one that is does not', async () => {
  const [kept, dropped] = [new Lease(database, 200, log), new Lease(database, 200, log)];
  const expired = [];
  const stop = watchLeases({
    database,
    lease_ms: 2000,
    log,
    held: async () => [kept, dropped],
    expire: async ({ holder }) => expired.push(holder),
  });
  await dropped.release();
  await eventually(() => expired.length >= 2);
  stop();
  await kept.release();
  expect(new Set(expired)).toEqual(new Set([dropped.holder]));
});

test('an older build refuses a store that a newer one has migrated', async () => {
  await query("insert into drizzle.__drizzle_migrations (hash, created_at) values ('newer', 9e12)");
  await expect(migrate(servers.database_url)).rejects.toThrow('A newer release');
});
