import { spawn } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { loadSettings, packagePath } from '@harness/platform';
import { createExecutor, MODEL_PORT, proveExecutor, SANDBOX_HOME, SANDBOX_NODE, type Sandbox } from '@harness/sandbox';

const CWD = '/home/someone/project';
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
/** Holds a lock on the file `held` for as long as it lives, in a session of its own. */
const DETACHED_WRITER = `setsid flock held sh -c 'trap "" TERM HUP; while :; do echo x >> log; sleep 0.01; done' >/dev/null 2>&1 &
  until [ -s log ]; do sleep 0.01; done`;

export async function shell(sandbox: Sandbox, script: string, cwd = CWD) {
  const process = await sandbox.spawn({ argv: ['bash', '-c', script], cwd, env: {} });
  process.stdin.end();
  const [stdout, stderr, code] = await Promise.all([text(process.stdout), text(process.stderr), process.exited]);
  return { stdout: stdout.trim(), stderr: stderr.trim(), code };
}

/** What every executor must do. `name` is its value for HARNESS_SANDBOX. */
export function executorSuite(name: string, variables: Record<string, string> = {}) {
  let root: string;
  let draft: string;
  let started: Sandbox[];

  const envOf = (home: string) => ({ HARNESS_HOME: join(root, home), HARNESS_SANDBOX: name, ...variables });
  const executorOf = (home = 'home') => createExecutor(loadSettings(envOf(home)));
  const writerLives = async () => (await once(spawn('flock', ['-n', join(draft, 'held'), 'true']), 'exit'))[0] !== 0;

  async function start(serve: RequestListener = (_request, response) => response.end(), id: string = randomUUID()) {
    const server = createServer(serve);
    const sandbox = await executorOf().start({
      id,
      mounts: [
        { source: draft, target: CWD, writable: true },
        { source: join(root, 'tools'), target: '/opt/tools' },
      ],
      onConnection: (connection) => server.emit('connection', connection),
    });
    started.push(sandbox);
    return sandbox;
  }

  const node = (sandbox: Sandbox, source: string) =>
    sandbox.spawn({ argv: [SANDBOX_NODE, '--input-type=module', '-e', source], cwd: CWD, env: {} });

  beforeEach(() => {
    root = mkdtempSync(join(tmpdir(), 'harness-sandbox-'));
    draft = join(root, 'draft');
    mkdirSync(draft);
    mkdirSync(join(root, 'tools'));
    started = [];
  });

  afterEach(async () => {
    await Promise.all(started.map((sandbox) => sandbox.stop()));
    rmSync(root, { recursive: true });
  });

  test('passes the probes', async () => {
    const { problem, probes } = await proveExecutor(executorOf(), loadSettings(envOf('home')));
    expect([problem, probes.at(-1)]).toEqual([undefined, { name: 'stop_ends_all', passed: true }]);
  });

  test('runs a command in the draft, and reports its outputs and its end', async () => {
    const sandbox = await start();
    expect(await shell(sandbox, 'pwd; echo oops >&2; echo made > file; exit 3')).toEqual({
      stdout: CWD,
      stderr: 'oops',
      code: 3,
    });
    expect(readFileSync(join(draft, 'file'), 'utf8')).toBe('made\n');
    expect((await shell(sandbox, 'kill -9 0')).code).toBeNull();
    await expect(sandbox.spawn({ argv: ['no-such-program'], cwd: CWD, env: {} })).rejects.toMatchObject({
      code: 'sandbox_failed',
      message: expect.stringContaining('ENOENT'),
    });
    expect(await shell(sandbox, 'node --version && npm --version >/dev/null')).toMatchObject({
      stdout: process.version,
      code: 0,
    });
  });

  test('a command is an ordinary user with no privilege, and sees nothing of the host', async () => {
    writeFileSync(join(root, 'canary'), 'secret');
    const sandbox = await start();
    const seen = async (script: string) => (await shell(sandbox, script)).stdout;

    expect(await seen('id -un; echo $HOME')).toBe(`agent\n${SANDBOX_HOME}`);
    expect(await seen(`grep -E '^(Cap...|NoNewPrivs)' /proc/self/status | cut -f2 | sort -u`)).toBe(
      '0000000000000000\n1',
    );
    expect(await seen(`tail -n +3 /proc/net/dev | cut -d: -f1`)).toBe('lo');
    expect(
      await seen(`ls -d ${root} ${packagePath()}; cat /etc/shadow; ls -A /tmp /run /root /etc/ssl/private | grep -v :`),
    ).toBe('');
    expect(await seen('ls /home')).toBe('someone');
    expect(await seen(`find / -path /proc -prune -o -path /usr -prune -o -type s -print`)).toBe('');
    expect(await seen(`for p in / /usr /etc /etc/passwd /opt/tools /tmp . ~; do [ -w $p ] && echo $p; done`)).toBe(
      `/tmp\n.\n${SANDBOX_HOME}`,
    );
    expect(await seen('find /proc/sys -type f -writable')).toBe('');
    const variables = await seen(`cat /proc/[0-9]*/environ | tr '\\0' '\\n' | cut -d= -f1 | grep . | sort -u`);
    expect(['HOME', 'LANG', 'PATH', 'PWD', 'SHELL', 'SHLVL', 'USER', '_']).toEqual(
      expect.arrayContaining(variables.split('\n')),
    );
  });

  test("a listener on the host's loopback is out of reach", async () => {
    const listener = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
    await once(listener, 'listening');
    const result = await shell(await start(), `exec 3<>/dev/tcp/127.0.0.1/${(listener.address() as AddressInfo).port}`);
    listener.close();
    expect(result.stderr).toContain('Connection refused');
  });

  test('files are written inside, in place of a link and not through it', async () => {
    writeFileSync(join(draft, 'kept'), 'kept');
    symlinkSync('kept', join(draft, 'settings'));
    const files = { [`${CWD}/settings`]: 'new ', '/tmp/a/b': 'deep ' };
    const cat = await (
      await start()
    ).spawn({ argv: ['cat', 'settings', '/tmp/a/b', 'kept'], cwd: CWD, env: {}, files });
    expect(await text(cat.stdout)).toBe('new deep kept');
  });

  test('carries large streams both ways at once, while another is left unread', async () => {
    const sandbox = await start();
    await sandbox.spawn({ argv: ['yes'], cwd: CWD, env: {} });
    const data = randomBytes(24 * 2 ** 20);
    const echo = async () => {
      const cat = await sandbox.spawn({ argv: ['cat'], cwd: CWD, env: {} });
      cat.stdin.end(data);
      return (await buffer(cat.stdout)).equals(data);
    };
    expect(await Promise.all([echo(), echo()])).toEqual([true, true]);
  });

  test('serves many model requests, more than it keeps open at once', async () => {
    const sandbox = await start((request, response) => {
      void buffer(request).then((body) => response.setHeader('connection', 'close').end(body));
    });
    const client = await node(
      sandbox,
      `const sizes = [5e6, ...Array(100).keys()];
       const echoed = await Promise.all(sizes.map(async (size) =>
         (await (await fetch('${MODEL_URL}', { method: 'POST', body: 'x'.repeat(size) })).text()).length === size));
       console.log(echoed.filter(Boolean).length);`,
    );
    expect(await Promise.all([text(client.stdout), text(client.stderr)])).toEqual(['101\n', '']);
  });

  test('either side sees the other cut a model request', async () => {
    let closed: Promise<unknown> | undefined;
    const sandbox = await start((request, response) => {
      if (request.url === '/cut') return void response.write('part', () => response.destroy());
      closed = once(response, 'close');
      response.write('part');
    });
    const client = await node(
      sandbox,
      `console.log(await fetch('${MODEL_URL}/cut').then((reply) => reply.text()).catch(() => 'cut'));
       await fetch('${MODEL_URL}/held');
       process.exit();`,
    );
    expect(await text(client.stdout)).toBe('cut\n');
    await expect(closed).resolves.toEqual([]);
  });

  test('stop ends a detached writer, open commands and held requests', async () => {
    let arrived: (held: { closed: Promise<unknown> }) => void;
    const held = new Promise<{ closed: Promise<unknown> }>((resolve) => (arrived = resolve));
    const sandbox = await start((_request, response) => arrived({ closed: once(response, 'close') }));
    await shell(sandbox, DETACHED_WRITER);
    const client = await node(sandbox, `await fetch('${MODEL_URL}')`);
    const { closed } = await held;
    expect(await writerLives()).toBe(true);

    await Promise.all([sandbox.stop(), sandbox.stop()]);
    const size = statSync(join(draft, 'log')).size;
    expect(await writerLives()).toBe(false);
    expect(await Promise.all([client.exited, text(client.stdout), sandbox.ended, closed])).toEqual([
      null,
      '',
      undefined,
      [],
    ]);
    expect(statSync(join(draft, 'log')).size).toBe(size);
    await expect(shell(sandbox, 'true')).rejects.toMatchObject({ code: 'sandbox_failed' });
  });

  test('ensureGone ends a sandbox of this installation, and no other', async () => {
    const sandbox = await start(undefined, 'run-1');
    await shell(sandbox, DETACHED_WRITER);
    await executorOf('other-home').ensureGone('run-1');
    await executorOf().ensureGone('never-started');
    expect(await writerLives()).toBe(true);
    await executorOf().ensureGone('run-1');
    expect(await writerLives()).toBe(false);
    await sandbox.ended;
  });

  test('a sandbox ends by itself when its owner is killed', async () => {
    const source = join(root, 'owner.js');
    writeFileSync(
      source,
      `import { loadSettings } from '${packagePath('libs/platform/src/index.ts')}';
       import { createExecutor } from '${packagePath('libs/sandbox/src/index.ts')}';
       const mounts = [{ source: ${JSON.stringify(draft)}, target: '${CWD}', writable: true }];
       const sandbox = await createExecutor(loadSettings()).start({ id: 'orphan', mounts, onConnection() {} });
       await (await sandbox.spawn({ argv: ['sh', '-c', ${JSON.stringify(DETACHED_WRITER)}], cwd: '${CWD}', env: {} })).exited;
       console.log('writing');`,
    );
    mkdirSync(join(root, 'node_modules'));
    symlinkSync(packagePath(), join(root, 'node_modules/harness-host'));
    symlinkSync(packagePath('node_modules/dockerode'), join(root, 'node_modules/dockerode'));
    const bundle = join(root, 'owner.mjs');
    const bundler = spawn(
      packagePath('node_modules/.bin/rolldown'),
      [source, '-p', 'node', '-e', 'dockerode', '--tsconfig', packagePath('tsconfig.json'), '-o', bundle],
      { stdio: 'ignore' },
    );
    await once(bundler, 'exit');
    const owner = spawn(process.execPath, [bundle], {
      env: { PATH: process.env.PATH, ...envOf('home') },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    await once(owner.stdout, 'data');
    expect(await writerLives()).toBe(true);

    owner.kill('SIGKILL');
    expect(await once(spawn('flock', ['-w', '30', join(draft, 'held'), 'true']), 'exit')).toEqual([0, null]);
    await executorOf().ensureGone('orphan');
  });

  test('a mount that is missing fails the start, by name', async () => {
    rmSync(draft, { recursive: true });
    await expect(start()).rejects.toMatchObject({ code: 'sandbox_failed', message: expect.stringContaining(draft) });
    expect(existsSync(draft)).toBe(false);
  });
}
