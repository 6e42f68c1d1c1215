import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, type Client } from '@harness/client';
import { freePort } from '@harness/local-host';
import { loadSettings, packagePath } from '@harness/platform';
import { nodeTransport } from '../../clients/cli/src/connection/node-transport.js';
import { eventually } from './eventually.js';
import { driver } from './host-driver.js';
import { commitAll, writeFiles } from './repository.js';
import { startScriptedModel, steps, type ModelRequest, type Reply, type Script } from './scripted-model/index.js';

export interface CliResult {
  code: number;
  stdout: string;
  stderr: string;
}

type Variables = Record<string, string | undefined>;

interface StartOptions {
  key?: boolean;
  /** The text of config.toml. */
  config?: string;
  /** The entries of a registry file. */
  registry?: object[];
  /** Runs last before the start. */
  prepare?: (host: TestHost) => unknown;
}

/** A whole host in a throw-away home, started through the built CLI, with a scripted model as its provider. */
export class TestHost {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), 'harness-')));
  readonly home = join(this.scratch, 'home');
  readonly roots = join(this.scratch, 'projects');
  readonly scripts = new Map<string, Script>();
  model!: Awaited<ReturnType<typeof startScriptedModel>>;
  env!: Variables;
  url!: string;
  ownerToken!: string;
  /** As the owner. */
  api!: Client;

  static async start(
    variables: Variables = {},
    { key = true, config = '', registry, prepare }: StartOptions = {},
  ): Promise<TestHost> {
    const host = new TestHost();
    const registryFile = join(host.scratch, 'registry.json');
    mkdirSync(host.roots);
    if (config) writeFiles(host.home, { 'config.toml': config });
    if (registry) writeFileSync(registryFile, JSON.stringify(registry), { mode: 0o600 });
    host.model = await startScriptedModel({
      script: (request) => (host.scripts.get(request.prompt) ?? steps())(request),
    });
    host.env = {
      PATH: process.env.PATH,
      HOME: host.scratch,
      HARNESS_HOME: host.home,
      HARNESS_PORT: String(await freePort()),
      HARNESS_WORKSPACE_ROOTS: host.roots,
      HARNESS_RUNTIME_ROOT: loadSettings().runtime_root,
      HARNESS_ANTHROPIC_BASE_URL: host.model.url,
      HARNESS_OPENAI_BASE_URL: `${host.model.url}/v1`,
      HARNESS_GOOGLE_BASE_URL: host.model.url,
      HARNESS_COMPATIBLE_BASE_URL: `${host.model.url}/v1`,
      ...(key && {
        HARNESS_OPENAI_API_KEY: host.model.key,
        HARNESS_GOOGLE_API_KEY: host.model.key,
        HARNESS_COMPATIBLE_API_KEY: host.model.key,
      }),
      ...(registry && { HARNESS_REGISTRY: registryFile }),
      ...variables,
    };
    try {
      prepare?.(host);
      host.url = await driver.start(host);
      host.ownerToken = readFileSync(join(host.home, 'owner.token'), 'utf8').trim();
      host.api = host.clientWith(host.ownerToken);
      if (key) await host.api.set_key({ provider: 'anthropic', key: host.model.key });
    } catch (error) {
      await host.stop();
      throw error;
    }
    return host;
  }

  async stop(): Promise<void> {
    await driver.remove(this);
    await this.model.close();
    rmSync(this.scratch, { recursive: true, force: true });
  }

  clientWith(token: string): Client {
    return createClient(nodeTransport(this.url, { authorization: `Bearer ${token}` }));
  }

  /** Runs the CLI with no terminal. */
  cli(
    args: string[],
    { env = {}, input = '', cwd = this.scratch }: { env?: Variables; input?: string; cwd?: string } = {},
  ): Promise<CliResult> {
    const options = { env: { ...this.env, ...env }, cwd, maxBuffer: 2 ** 26 };
    return new Promise((resolve) => {
      const child = execFile(
        process.execPath,
        [packagePath('dist/harness.js'), ...args],
        options,
        (error, stdout, stderr) => resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      );
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  /** Runs the CLI as the owner, and gives its JSON or throws its error. */
  async json<Value = Record<string, any>>(...args: string[]): Promise<Value> {
    const { code, stdout, stderr } = await this.cli([...args, '--json'], { env: { HARNESS_TOKEN: this.ownerToken } });
    const value = JSON.parse(stdout || JSON.stringify({ error: { message: stderr } }));
    if (code !== 0) throw Object.assign(new Error(value.error.message), value.error);
    return value;
  }

  /** A new repository under the workspace root. */
  repository(files: Record<string, string | Buffer> = { 'README.md': '# Sample\n' }): string {
    const folder = mkdtempSync(join(this.roots, 'project-'));
    writeFiles(folder, files);
    return commitAll(folder);
  }

  /** A prompt of its own, to which the model gives these replies in order, or answers by this script. */
  prompt(...replies: Reply[] | [Script]): string {
    const text = `Do task ${randomUUID()}`;
    this.scripts.set(text, typeof replies[0] === 'function' ? replies[0] : steps(...(replies as Reply[])));
    return text;
  }

  requestsFor(prompt: string): ModelRequest[] {
    return this.model.requests.filter((request) => request.prompt === prompt);
  }

  pidOf(name: string): number {
    const { processes } = JSON.parse(readFileSync(join(this.home, 'host.json'), 'utf8'));
    return processes.find((each: { name: string }) => each.name === name).pid;
  }

  /** Kills these processes outright, and waits until the host is back. */
  async crash(...names: string[]): Promise<void> {
    await driver.crash(this, names);
    await eventually(async () => (await fetch(`${this.url}/healthz`)).ok);
  }
}
