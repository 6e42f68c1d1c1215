import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '@harness/local-host';
import { packagePath } from '@harness/platform';
import { connect } from 'nats';
import pg from 'pg';
import { eventually as within } from '../support/eventually.js';
import { isGone, procFile, variablesOf } from '../support/processes.js';

const CLI = packagePath('dist/harness.js');
const NAMES = ['gateway', 'session', 'approval', 'budget', 'harness-runner', 'postgres', 'nats'];

const scratch = mkdtempSync(join(tmpdir(), 'harness-service-'));
const homes: Home[] = [];

const eventually = (check: () => unknown) => within(check, 30_000);
const isAlive = (pid: number) => !isGone(pid);

function withDescendants(pid: number): number[] {
  const children = readdirSync('/proc').filter((other) => procFile(other, 'status').includes(`\nPPid:\t${pid}\n`));
  return [pid, ...children.map(Number).flatMap(withDescendants)];
}

type Home = Awaited<ReturnType<typeof newHome>>;

async function newHome(name: string, variables: Record<string, string> = {}) {
  const path = join(scratch, name);
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    HARNESS_HOME: path,
    HARNESS_PORT: String(await freePort()),
    ...variables,
  };
  const record = () => JSON.parse(readFileSync(join(path, 'host.json'), 'utf8'));
  const pidOf = (process: string): number => record().processes.find((each) => each.name === process)?.pid;
  const home = {
    path,
    env,
    url: `http://127.0.0.1:${env.HARNESS_PORT}`,
    record,
    pidOf,
    variablesOf: (process: string) => variablesOf(pidOf(process)),
    service: (...args: string[]) =>
      new Promise<any>((resolve) => {
        execFile(process.execPath, [CLI, 'service', ...args, '--json'], { env }, (failure, stdout, stderr) =>
          resolve({ failed: failure !== null, ...JSON.parse(stdout || stderr) }),
        );
      }),
  };
  homes.push(home);
  return home;
}

const healthOf = (home: Home) => fetch(`${home.url}/healthz`).then(({ status }) => status, String);

async function query(connectionString: string, sql: string) {
  const client = new pg.Client({ connectionString });
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

afterAll(async () => {
  await Promise.all(
    homes.filter(({ path }) => existsSync(join(path, 'host.json'))).map((home) => home.service('stop')),
  );
  rmSync(scratch, { recursive: true, force: true });
});

describe('the life of one host', () => {
  let home: Home;
  const databaseUrl = () => home.variablesOf('session').HARNESS_DATABASE_URL;

  beforeAll(async () => {
    home = await newHome(`a "long" $home ${'x'.repeat(150)}`, {
      HARNESS_ANTHROPIC_API_KEY: 'handed-key',
      ANTHROPIC_API_KEY: 'ambient-key',
      HARNESS_TOKEN: 'client-token',
    });
  });

  test('two starts at once give one healthy host, even after an interrupted first start', async () => {
    mkdirSync(join(home.path, 'postgres/data.new'), { recursive: true });
    writeFileSync(join(home.path, 'postgres/data.new/PG_VERSION'), '');

    const starts = await Promise.all([home.service('start'), home.service('start')]);

    expect(starts).toMatchObject([
      { failed: false, url: home.url },
      { failed: false, url: home.url },
    ]);
    expect(starts.filter((start) => start.already_running)).toHaveLength(1);
    expect(await healthOf(home)).toBe(200);
    expect(statSync(home.path).mode & 0o777).toBe(0o700);
  });

  test('status names every process, and another start changes nothing', async () => {
    const status = await home.service('status');
    expect(status).toEqual({
      failed: false,
      url: home.url,
      processes: NAMES.map((name) => ({ name, pid: expect.any(Number) })),
    });
    expect(await home.service('start')).toEqual({ ...status, already_running: true });
  });

  test('only the budget service gets the key, and none gets an ambient key or a token', () => {
    const holders = (secret: string) => NAMES.filter((name) => procFile(home.pidOf(name), 'environ').includes(secret));
    expect(['handed-key', 'ambient-key', 'client-token'].map(holders)).toEqual([['budget'], [], []]);
  });

  test('the private servers refuse a client without the password, which no command line or log shows', async () => {
    const { HARNESS_DATABASE_URL, HARNESS_NATS_URL, HARNESS_PROXY_URL } = home.variablesOf('budget');
    const urls = [HARNESS_DATABASE_URL, HARNESS_NATS_URL, HARNESS_PROXY_URL].map((url) => new URL(url));
    const [database, nats] = urls;

    await expect(query(`postgres://harness@${database.host}/postgres`, 'select 1')).rejects.toThrow(/password/);
    await expect(query(`postgres://harness:wrong@${database.host}/postgres`, 'select 1')).rejects.toThrow(
      /password authentication failed/,
    );
    await expect(connect({ servers: nats.host })).rejects.toMatchObject({ code: 'AUTHORIZATION_VIOLATION' });

    const { lines } = await home.service('logs');
    const shown = JSON.stringify([lines, withDescendants(home.record().pid).map((pid) => procFile(pid, 'cmdline'))]);
    expect(shown).toContain('password authentication failed');
    for (const { password } of urls) expect(shown).not.toContain(password);
  });

  test.each(['gateway', 'harness-runner', 'nats', 'postgres'])('a killed %s comes back', async (name) => {
    const killed = home.pidOf(name);
    process.kill(killed, 'SIGKILL');
    await eventually(async () => {
      expect(home.pidOf(name) ?? killed).not.toBe(killed);
      expect(await healthOf(home)).toBe(200);
    });
  });

  test('kill -9 of the supervisor leaves no process, and the next start has the data', async () => {
    await eventually(() => query(databaseUrl(), "create table kept as select 'é字🙂' as text"));
    const pids = withDescendants(home.record().pid);
    process.kill(pids[0], 'SIGKILL');

    await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
    expect(await home.service('status')).toMatchObject({ failed: true, error: { code: 'not_running' } });
    expect(await home.service('start')).toMatchObject({ failed: false, already_running: false });
    expect(await query(databaseUrl(), 'select text from kept')).toEqual([{ text: 'é字🙂' }]);
  });

  test('stop leaves no process, and a second stop is no error', async () => {
    const pids = withDescendants(home.record().pid);
    expect(await home.service('stop')).toEqual({ failed: false, was_running: true });
    expect(pids.filter(isAlive)).toEqual([]);
    expect(existsSync(join(home.path, 'host.json'))).toBe(false);
    expect(await home.service('stop')).toEqual({ failed: false, was_running: false });
  });

  test('Ctrl-C in the foreground stops the runner first and the servers last', async () => {
    const cli = spawn(process.execPath, [CLI, 'service', 'start', '--foreground'], { env: home.env, detached: true });
    expect(String(await once(cli.stdout, 'data'))).toContain(home.url);
    const pids = withDescendants(cli.pid!);
    process.kill(-cli.pid!, 'SIGINT');

    expect(await once(cli, 'exit')).toEqual([0, null]);
    expect(pids.filter(isAlive)).toEqual([]);
    const lastLines: string[] = ['harness-runner', 'session', 'postgres'].map((name) =>
      readFileSync(join(home.path, 'logs', `${name}.log`), 'utf8')
        .split('\n')
        .findLast((line) => line.includes('supervisor:'))!,
    );
    expect(lastLines.toSorted()).toEqual(lastLines);
    expect(lastLines.join()).not.toContain('SIGKILL');
  });
});

describe('a start that cannot work', () => {
  const failure = (code: string, message: RegExp) => ({
    failed: true,
    error: { code, message: expect.stringMatching(message) },
  });

  test('a taken port is named, and nothing starts', async () => {
    const home = await newHome('taken');
    const squatter = createServer().listen(Number(home.env.HARNESS_PORT), '127.0.0.1');
    await once(squatter, 'listening');
    const result = await home.service('start').finally(() => squatter.close());

    expect(result).toEqual(failure('port_taken', /HARNESS_PORT/));
    expect(readdirSync(home.path).toSorted()).toEqual(['host.json', 'logs', 'running']);
  });

  test('a database of the user that does not answer is named, without its password', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const home = await newHome('external', { HARNESS_DATABASE_URL: `postgres://me:hunter2@${address}/mine` });
    const result = await home.service('start');

    expect(result).toEqual(failure('unavailable', new RegExp(`${address}.*HARNESS_DATABASE_URL`)));
    expect(result.error.message).not.toContain('hunter2');
  });

  test('data from another major version of Postgres is named and left alone', async () => {
    const home = await newHome('old');
    mkdirSync(join(home.path, 'postgres/data'), { recursive: true });
    writeFileSync(join(home.path, 'postgres/data/PG_VERSION'), '10\n');

    expect(await home.service('start')).toEqual(failure('missing_program', /made by Postgres 10/));
    expect(readdirSync(join(home.path, 'postgres/data'))).toEqual(['PG_VERSION']);
  });

  test('a server that keeps exiting is reported with the end of its log', async () => {
    const home = await newHome('broken');
    mkdirSync(join(home.path, 'nats'), { recursive: true });
    writeFileSync(join(home.path, 'nats/jetstream'), 'not a folder');

    expect(await home.service('start')).toEqual(
      failure('unavailable', /nats keeps exiting.*nats\.log.*not a directory/s),
    );
    expect(await home.service('status')).toMatchObject({ error: { code: 'not_running' } });
  });
});
