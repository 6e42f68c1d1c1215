import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { HarnessError, messageOf } from '@harness/contracts';
import { HOW_TO_START } from './node-transport.js';

// An `import` would also load all that the module otherwise loads on demand.
const { readFileSync } = process.getBuiltinModule('node:fs');

/**
 * What a command does with the owner's token when nobody is at a terminal and HARNESS_TOKEN is not set:
 * `routine` uses it, `work` uses it with only a client's rights, and `decision` is refused.
 * `client` has only a client's rights, whichever token it uses and wherever it runs.
 */
export type Purpose = 'routine' | 'work' | 'decision' | 'client';

export interface HostAccess {
  url: string;
  headers: Record<string, string>;
}

function readIfThere(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new HarnessError('invalid_settings', `${messageOf(error)}. Check HARNESS_HOME and who owns it.`);
  }
}

function baseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/+$/, '');
  throw new HarnessError('invalid_settings', 'HARNESS_URL must be an address such as http://127.0.0.1:8790.');
}

/** Undefined unless the home's host is alive: a killed one leaves its record, and anyone may take its port. */
function urlOfHome(home: string): string | undefined {
  const text = readIfThere(join(home, 'host.json')) ?? '';
  try {
    const { url, pid } = JSON.parse(text) as { url: string; pid?: number };
    if (pid !== undefined) process.kill(pid, 0);
    return baseUrl(url);
  } catch {
    return undefined;
  }
}

function bearer(token: string | undefined, source: string): Record<string, string> {
  if (token && /^[!-~]+$/.test(token.trim())) return { authorization: `Bearer ${token.trim()}` };
  throw new HarnessError('unauthorized', `${source} holds no token. See "Host and token" in docs/cli.md.`);
}

/** Finds the host, and the credential that this caller may use there. */
export function hostAccess(purpose: Purpose, env: NodeJS.ProcessEnv, attended: boolean): HostAccess {
  const home = resolve((env.HARNESS_HOME || '~/.local/share/harness-host').replace(/^~(?=$|\/)/, homedir()));
  const url = env.HARNESS_URL ? baseUrl(env.HARNESS_URL) : urlOfHome(home);
  if (!url) throw new HarnessError('not_running', `No host is running for ${home}. ${HOW_TO_START}`);
  const asClient = purpose === 'client' || (purpose === 'work' && !attended && !env.HARNESS_TOKEN);
  const role = asClient && { 'x-harness-role': 'client' };
  if (env.HARNESS_TOKEN) return { url, headers: { ...bearer(env.HARNESS_TOKEN, 'HARNESS_TOKEN'), ...role } };

  if (purpose === 'decision' && !attended) {
    const who = `Only a person can do this, at a terminal or in the inbox at ${url}/.`;
    throw new HarnessError('forbidden', `${who} An agent should ask its user. For scripts, see docs/cli.md.`);
  }
  if (env.HARNESS_URL && url !== urlOfHome(home)) {
    const why = `${url} is not a running host of ${home}, so that home's token is not sent there.`;
    throw new HarnessError('unauthorized', `${why} Set HARNESS_TOKEN to a token from that host.`);
  }
  const file = join(home, 'owner.token');
  return { url, headers: { ...bearer(readIfThere(file), file), ...role } };
}
