import 'reflect-metadata';
import { HarnessError } from '@harness/contracts';
import { createLog } from '@harness/platform';
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { eventually, gate } from '../../../test/support/eventually.js';
import { startServers } from '../../../test/support/servers.js';
import { Args, Bus, BusConnection, JetStreamServer, OnCommand, OnEvents, OnQuery } from './index.js';

const log = createLog('test', 'silent');
const ACK_WAIT_MS = 1000;
let servers;
let bus: Bus;
let jetstream;
const workers = [];
const settled = [];
const seen = [];
let handle;

@Controller()
class TestController {
  @OnCommand('session.follow')
  follow(@Args() args) {
    return handle(args);
  }

  @OnQuery('budget.store_key')
  store(@Args() args) {
    return handle(args);
  }

  @OnEvents()
  events(@Args() notice) {
    seen.push(notice);
  }
}

@Module({ controllers: [TestController] })
class TestModule {}

async function startWorker() {
  const connection = await BusConnection.open(servers.nats_url, 'worker', log);
  const options = { addresses: ['session'], settle: (id) => settled.push(id), log, ack_wait_ms: ACK_WAIT_MS };
  const app = await NestFactory.createMicroservice(TestModule, {
    strategy: new JetStreamServer(connection, options),
    logger: false,
  });
  await app.listen();
  workers.push({ app, connection });
}

const ask = (args, more = {}) => bus.request('session', { name: 'session.follow', args, ...more }, 10_000);
const owe = (id, args = {}) => bus.deliver({ id, address: 'session', name: 'session.follow', args });

beforeAll(async () => {
  servers = await startServers();
  const connection = await BusConnection.open(servers.nats_url, 'caller', log);
  bus = new Bus(connection);
  jetstream = await connection.nats.jetstreamManager();
  await Promise.all([startWorker(), startWorker()]);
});

afterAll(async () => {
  for (const { app, connection } of workers) await app.close().then(() => connection.nats.close());
  await bus?.close();
  await servers?.stop();
});

test("a caller gets the handler's value, its refusal, or word that it broke", async () => {
  handle = ({ n }) => {
    if (n === 2) throw new HarnessError('conflict', 'No.', { paths: ['a'] });
    if (n === 3) throw new TypeError('A bug.');
    return { n };
  };
  expect(await Promise.all([ask({ n: 1 }), ask({ n: 2 }), ask({ n: 3 })])).toEqual([
    { value: { n: 1 } },
    { failure: { code: 'conflict', message: 'No.', paths: ['a'] } },
    { failure: { code: 'internal', message: 'A bug.' } },
  ]);
});

test('a command from the outbox is settled once handled, and stays owed when its handler breaks', async () => {
  const handled = [];
  handle = async ({ broken }) => {
    handled.push(broken);
    if (broken) throw new Error('Postgres is away.');
  };
  await owe('broken', { broken: true });
  await eventually(() => handled.length === 1);
  await owe('sound', { broken: false });
  await eventually(() => settled.includes('sound'));
  expect(settled).not.toContain('broken');
});

test('a job that outlasts the ack wait, sent twice to two workers, runs once', async () => {
  const end = gate();
  let started = 0;
  handle = () => (started++, end.opened);
  await Promise.all([owe('long'), owe('long')]);
  const since = Date.now();
  await eventually(() => Date.now() - since > 2.5 * ACK_WAIT_MS);
  end.open();
  await eventually(() => settled.includes('long'));
  expect(started).toBe(1);
});

test('a command whose caller has given up is dropped', async () => {
  const handled = [];
  handle = ({ n }) => void handled.push(n);
  const late = bus.request('session', { name: 'session.follow', args: { n: 1 }, expires_at: Date.now() - 1 }, 200);
  await ask({ n: 2 });
  expect(await late).toBeUndefined();
  expect(handled).toEqual([2]);
});

test('a query leaves nothing on JetStream, and one that nobody serves names the service', async () => {
  handle = ({ key }) => key.length;
  const stored = async () => (await jetstream.streams.list().next()).map(({ state }) => state.last_seq);
  const before = await stored();
  expect(await bus.query('budget.store_key', { provider: 'anthropic', key: 'secret' }, 0)).toBe(6);
  expect(await stored()).toEqual(before);
  await expect(bus.query('runner.health', {}, 0)).rejects.toThrow('The runner service does not answer');
});

test('every worker sees each event', async () => {
  await bus.deliver({ id: 'event', address: 'events', name: 'events', args: { timeline: 't' } });
  await eventually(() => seen.length === 2);
  expect(seen).toEqual([{ timeline: 't' }, { timeline: 't' }]);
});

test('the workers set JetStream up again after it is wiped', async () => {
  handle = () => 'back';
  for (const { config } of await jetstream.streams.list().next()) await jetstream.streams.delete(config.name);
  const reply = await eventually(
    async () => (await bus.request('session', { name: 'session.follow', args: {} }, 500)) ?? false,
  );
  expect(reply).toEqual({ value: 'back' });
});
