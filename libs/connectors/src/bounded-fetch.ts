import { HarnessError, messageOf } from '@harness/contracts';
import { Agent, EnvHttpProxyAgent, fetch, type RequestInit as UndiciInit } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const MAX_REDIRECTS = 5;

const direct = new Agent();
const outward = new EnvHttpProxyAgent();

export function tooLarge(max_bytes: number): HarnessError {
  return new HarnessError('too_large', `The reply is over ${max_bytes / 2 ** 20} MiB. Ask for less at a time.`);
}

/** `fetch` that follows no redirect, and whose body fails once it has given `max_bytes`. */
export async function boundedFetch(url: URL, init: RequestInit | undefined, max_bytes: number): Promise<Response> {
  const dispatcher = LOOPBACK.test(url.hostname) ? direct : outward;
  const reply = await fetch(url, { ...(init as UndiciInit), redirect: 'manual', dispatcher }).catch((error: Error) => {
    const { code = messageOf(error.cause ?? error) } = (error.cause ?? {}) as NodeJS.ErrnoException;
    // With no connection, nothing was sent.
    const unsent = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/.test(code);
    const message = `${url.origin} did not answer (${code}).`;
    throw unsent ? new HarnessError('connector_failed', `${message} Check that it runs.`) : new Error(message);
  });
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out): void {
      if ((bytes += chunk.length) > max_bytes) throw tooLarge(max_bytes);
      out.enqueue(chunk);
    },
  });
  return new Response(reply.body?.pipeThrough(counter), { status: reply.status, headers: [...reply.headers] });
}

/** Follows the redirects of a read that stay within the origin, so that its headers go nowhere else. */
export async function fetchWithinOrigin(start: URL, init: RequestInit, max_bytes: number): Promise<Response> {
  for (let url = start, hops = 0; ; hops++) {
    const reply = await boundedFetch(url, init, max_bytes);
    const location = reply.headers.get('location');
    if (reply.status < 300 || reply.status > 399 || location === null) return reply;
    await reply.body?.cancel();
    url = new URL(location, url);
    if (url.origin !== start.origin || !['GET', 'HEAD'].includes(init.method ?? 'GET') || hops === MAX_REDIRECTS) {
      const message = `It answered HTTP ${reply.status}, a redirect to ${url.origin}${url.pathname}, which is not followed.`;
      throw new HarnessError('connector_failed', message);
    }
  }
}
