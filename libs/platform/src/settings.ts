import { readFileSync, existsSync } from 'node:fs';
import { availableParallelism, homedir, totalmem } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { askPolicy, HarnessError, messageOf } from '@harness/contracts';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';

const RUN_BYTES = 400 * 2 ** 20;

const path = z
  .string()
  .min(1)
  .transform((text) => resolve(text.replace(/^~(?=$|\/)/, homedir())));
const count = z.coerce.number().int().positive();
const amount = z.coerce.number().positive();
const perMillion = z.number().min(0);
const address = z.url({ protocol: /^https?$/ });
const api_key = z.string().optional();

const modelRules = z
  .strictObject({
    /** The most that the model can write in one reply. */
    max_output_tokens: count,
    /** The limit for a request that names none. */
    default_output_tokens: count,
    context_tokens: count,
    /** The most that one image can cost. */
    image_tokens: count,
    /** How the model is asked to think: not at all, with a number of tokens, or with a level. */
    thinking: z.enum(['none', 'budget', 'effort']),
    /** Whether it takes a temperature and the like. */
    sampling: z.boolean(),
    /** Whether it can be made to call a tool. */
    forced_tools: z.boolean(),
    /** What a Chat Completions server calls the output limit. */
    limit_field: z.enum(['max_tokens', 'max_completion_tokens']),
  })
  .partial();

const schema = z.strictObject({
  port: count.max(65_535).default(8790),
  /** The address that the gateway and the model proxy listen on. */
  bind: z.string().default('127.0.0.1'),
  sandbox: z.enum(['auto', 'docker', 'bubblewrap']).default('auto'),
  /** The image of Docker sandboxes. Without one, the host builds its own. */
  sandbox_image: z.string().min(1).optional(),
  /** The socket of the Docker engine that runs sandboxes. */
  coding_socket: path.optional(),
  /** Set for a service that runs in a container of this Compose project. */
  compose_project: z.string().optional(),
  workspace_roots: z
    .preprocess((value) => (typeof value === 'string' ? value.split(delimiter).filter(Boolean) : value), z.array(path))
    .prefault(['~']),
  runtime_root: path.prefault('~/.cache/harness-host/runtimes'),
  /** The registry of runtimes. Without one, the built-in pins apply. */
  registry: path.optional(),
  /** Where drafts live. Default: `coding` in the home. */
  coding_root: path.optional(),
  agent: z.string().default('claude-acp'),
  model: z.string().default('anthropic/claude-sonnet-4-6'),
  /** The native agent's model. Default: `model`. */
  native_model: z.string().optional(),
  /** For tests: the places in a program's journal at which a runner kills itself, as `POINT:CALL,…`. */
  fault_points: z.string().optional(),
  database_url: z.string().optional(),
  nats_url: z.string().optional(),
  /** The model proxy, as `http://harness:PASSWORD@HOST:PORT`. The budget service listens there. */
  proxy_url: z.string().optional(),
  log_level: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  approvals: z.strictObject({ ask: askPolicy.default('sensitive') }).prefault({}),
  budget: z
    .strictObject({
      session_usd: amount.default(10),
      session_seconds: amount.default(3600),
      day_usd: amount.default(50),
    })
    .prefault({}),
  runs: z
    .strictObject({
      slots: count.default(4),
      /** The memory bound: how many sandboxes may be alive, working or not. */
      alive: count.default(Math.max(6, Math.min(32, Math.floor(totalmem() / 2 / RUN_BYTES)))),
      idle_seconds: amount.default(600),
      lease_seconds: amount.default(15),
    })
    .prefault({}),
  /** For each Code Mode program. A wait for a person or a sub-agent is free. */
  programs: z
    .strictObject({
      cpu_seconds: amount.max(3600).default(30),
      wall_seconds: amount.max(86_400).default(1800),
    })
    .prefault({}),
  /** For each sandbox. Threads count as processes. */
  limits: z
    .strictObject({
      memory_megabytes: count.min(256).default(4096),
      processes: count.min(64).default(2048),
      cpus: amount.min(0.1).default(Math.min(4, availableParallelism())),
    })
    .prefault({}),
  folder: z.strictObject({ max_files: count.default(500_000), max_megabytes: amount.default(10_000) }).prefault({}),
  anthropic: z.strictObject({ api_key, base_url: address.default('https://api.anthropic.com') }).prefault({}),
  openai: z.strictObject({ api_key, base_url: address.default('https://api.openai.com/v1') }).prefault({}),
  google: z
    .strictObject({ api_key, base_url: address.default('https://generativelanguage.googleapis.com') })
    .prefault({}),
  /** Any server that speaks Chat Completions. */
  compatible: z.strictObject({ api_key, base_url: address.optional() }).prefault({}),
  /** By `PROVIDER/MODEL`, or by a start of that and `*`. */
  models: z.record(z.string(), modelRules).default({}),
  /** US dollars per million tokens, by `PROVIDER/MODEL`. */
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: perMillion,
        output: perMillion,
        cache_read: perMillion.optional(),
        cache_write: perMillion.optional(),
      }),
    )
    .default({}),
});

export type Settings = z.output<typeof schema> & { home: string; coding_root: string };

type Table = Record<string, unknown>;

function variableOf(keys: PropertyKey[]): string {
  return `HARNESS_${keys.join('_').toUpperCase()}`;
}

/** Lays `HARNESS_KEY` over `key`, and `HARNESS_TABLE_KEY` over `[table] key`. */
function overlay(shape: z.ZodRawShape, file: Table, env: NodeJS.ProcessEnv, above: string[] = []): Table {
  const merged = { ...file };
  for (const [key, field] of Object.entries(shape)) {
    const inner = field instanceof z.ZodPrefault ? field.unwrap() : field;
    const value = merged[key] ?? {};
    if (!(inner instanceof z.ZodObject)) merged[key] = env[variableOf([...above, key])] || merged[key];
    else if (typeof value === 'object') merged[key] = overlay(inner.shape, value as Table, env, [...above, key]);
  }
  return merged;
}

/** The file's tables as they are written. Throws `invalid_settings`. */
export function readConfig(file: string): Table {
  try {
    return existsSync(file) ? parseToml(new TextDecoder().decode(readFileSync(file))) : {};
  } catch (error) {
    // Later lines quote the file, which may hold a key.
    const place = error instanceof Error && 'line' in error ? `, line ${String(error.line)}` : '';
    throw new HarnessError('invalid_settings', `${file}${place}: ${messageOf(error).split('\n')[0]}. Fix the file.`);
  }
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return path.parse(env.HARNESS_HOME || '~/.local/share/harness-host');
}

/** Reads `config.toml` in the home, then the environment. Throws `invalid_settings`, naming the setting. */
export function loadSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const home = homeOf(env);
  const file = join(home, 'config.toml');
  const result = schema.safeParse(overlay(schema.shape, readConfig(file), env));
  if (result.success) return { ...result.data, home, coding_root: result.data.coding_root ?? join(home, 'coding') };

  const problems = result.error.issues.map(({ path: keys, message }) =>
    env[variableOf(keys)]
      ? `${variableOf(keys)}: ${message}`
      : `${[file, keys.join('.')].join(' ').trim()}: ${message}`,
  );
  throw new HarnessError('invalid_settings', `${problems.join('; ')}. See docs/settings.md.`);
}

/** An address that the supervisor hands to each service that it starts. */
export function requireSetting(settings: Settings, key: 'database_url' | 'nats_url' | 'proxy_url'): string {
  const value = settings[key];
  if (value !== undefined) return value;
  throw new HarnessError('invalid_settings', `${variableOf([key])} is not set. Start the host with "npm start".`);
}
