import { HarnessError, type Failure } from '@harness/contracts';
import type { Definition } from './definition.js';

const HIDDEN = '[hidden]';
const MAX_FAILURE_CHARS = 3000;
/** Hiding a shorter value would garble ordinary text. */
const MIN_SECRET_CHARS = 8;
const MIN_SECRET_PATH_CHARS = 20;
/** Settings whose values rightly turn up in results. Every other header and variable counts as a credential. */
const PLAIN_SETTING =
  /(^|[-_])(accept|agent|dir|directory|email|env|file|home|host|lang|level|mode|org|owner|path|project|region|root|type|user|username|version)$/i;

function secretsInUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  return [password, ...[...searchParams].flatMap(secretsInSetting)];
}

function secretsInSetting([name, value]: [string, string]): string[] {
  if (PLAIN_SETTING.test(name) || /^https?:\/\/[\w.:-]+\/?$/.test(value)) return secretsInUrl(value);
  const [, scheme, token = ''] = /^(\w+) +(\S+)$/.exec(value) ?? [];
  const pair = /^basic$/i.test(scheme ?? '') ? Buffer.from(token, 'base64').toString() : '';
  const cookies = /^cookie$/i.test(name) ? value.split(';').map((each) => each.slice(each.indexOf('=') + 1)) : [];
  return [value, token, pair, pair.slice(pair.indexOf(':') + 1), ...cookies, ...secretsInUrl(value)];
}

function secretsIn(source: Definition['source']): string[] {
  if (source.kind === 'stdio')
    return [...Object.entries(source.env).flatMap(secretsInSetting), ...source.args.flatMap(secretsInUrl)];
  const inHeaders = Object.entries(source.headers).flatMap(secretsInSetting);
  if (source.kind === 'openapi') return [...inHeaders, ...secretsInUrl(source.base_url)];
  // Some hosted MCP servers take their key as a part of the path.
  const inPath = new URL(source.url).pathname.split('/').filter(({ length }) => length >= MIN_SECRET_PATH_CHARS);
  return [...inHeaders, ...secretsInUrl(source.url), ...inPath];
}

/** Takes a connector's credentials out of what its server says, since servers do echo them. */
export class Secrets {
  private readonly spellings: string[];

  constructor(source: Definition['source']) {
    const secrets = secretsIn(source).filter(({ length }) => length >= MIN_SECRET_CHARS);
    const spellings = secrets.flatMap((secret) => [
      secret,
      encodeURIComponent(secret.toWellFormed()),
      JSON.stringify(secret).slice(1, -1),
    ]);
    this.spellings = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  }

  /** It is cut only after the hiding, since half a credential would not be found. */
  failure({ code, message }: Failure): HarnessError {
    return new HarnessError(code, this.hideInText(message).slice(0, MAX_FAILURE_CHARS).toWellFormed());
  }

  private hideInText(text: string): string {
    return this.spellings.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  }

  hide<Value>(value: Value): Value {
    if (typeof value === 'string') return this.hideInText(value) as Value;
    if (typeof value !== 'object' || value === null || this.spellings.length === 0) return value;
    if (Array.isArray(value)) return value.map((each: unknown) => this.hide(each)) as Value;
    const entries = Object.entries(value).map(([key, each]) => [this.hideInText(key), this.hide(each)]);
    return Object.fromEntries(entries) as Value;
  }
}
