import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type Failure } from '@harness/contracts';
import { loggedFailure } from './child.js';
import { LogFile } from './log-file.js';
import { PROCESS_NAMES } from './services.js';

const START_TIMEOUT_MS = 60_000;
const REQUEST_TIMEOUT_MS = 5_000;
const POLL_MS = 50;

export async function whyUnhealthy(url: string): Promise<Failure | undefined> {
  try {
    const request = get(`${url}/healthz`, { agent: false, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) return ((await json(response)) as { error: Failure }).error;
    response.resume();
    return undefined;
  } catch (error) {
    return { code: 'unavailable', message: `The gateway does not answer (${messageOf(error)}).` };
  }
}

/**
 * Resolves to true once the host can take a task, and to false if `isGone` says so first. A host whose runner has failed
 * a probe counts as up, since only it can explain that.
 */
export async function untilHealthy(
  home: string,
  url: string,
  isGone: () => boolean | Promise<boolean>,
): Promise<boolean> {
  const deadline_ms = performance.now() + START_TIMEOUT_MS;
  while (!(await isGone())) {
    const failure = await whyUnhealthy(url);
    if (failure === undefined || failure.code === 'not_ready') return true;
    const reason = failure.message;
    if (performance.now() > deadline_ms) {
      const suspect = PROCESS_NAMES.find((name) => reason.toLowerCase().includes(name)) ?? 'gateway';
      throw loggedFailure(
        `The host is not ready after ${START_TIMEOUT_MS / 1000} s. ${reason}`,
        new LogFile(home, suspect),
      );
    }
    await sleep(POLL_MS);
  }
  return false;
}
