import { API_PREFIX, HarnessError, messageOf, type Failure, type Route } from '@harness/contracts';
import pRetry from 'p-retry';
import type { HttpReply, HttpRequest, Transport } from './transport.js';

const TIMEOUT_MS = 60_000;
/** About eight seconds in all, which outlasts a gateway's restart. */
const BACKOFF = { retries: 5, minTimeout: 250 };

export type Values = Record<string, unknown>;

function pathPart(name: string, value: unknown): string {
  // An empty or dotted part would address another route.
  if (typeof value === 'string' && !/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
  throw new HarnessError('invalid_input', `${JSON.stringify(value)} is not a valid ${name}. Give its id.`);
}

export function requestOf({ method, path: pattern }: Pick<Route, 'method' | 'path'>, values: Values): HttpRequest {
  const rest = new Map(Object.entries(values).filter(([, value]) => value !== undefined));
  const filled = pattern.replace(/:(\w+)/g, (_, name: string) => {
    rest.delete(name);
    return pathPart(name, values[name]);
  });
  const path = API_PREFIX + filled;
  const timeoutMs = TIMEOUT_MS + Math.ceil(Number(values.wait_seconds ?? 0) * 1000);
  if (method === 'POST' || method === 'PUT') {
    return { method, path, body: JSON.stringify(Object.fromEntries(rest)), timeoutMs };
  }
  const query = new URLSearchParams(
    [...rest].map(([name, value]): [string, string] => [name, String(value)]),
  ).toString();
  return { method, path: query ? `${path}?${query}` : path, timeoutMs };
}

/** Undefined if the bytes are not JSON. */
export function jsonOf(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

function failureIn({ bytes }: HttpReply): Failure | undefined {
  const error = (jsonOf(bytes) as { error?: Partial<Failure> } | undefined)?.error;
  return error?.code && error.message ? (error as Failure) : undefined;
}

export function notAHost(status: number): HarnessError {
  return new HarnessError('unavailable', `The reply (HTTP ${status}) is not from a Harness host. Check the address.`);
}

function unanswered(cause: unknown, request_id: string | undefined): HarnessError {
  const lost = `The host did not answer (${messageOf(cause).split('. ')[0]})`;
  if (request_id === undefined) return new HarnessError('unavailable', `${lost}. Check that it runs, and try again.`);
  const advice = `Repeat it with the request id ${request_id}: it will not happen twice.`;
  return new HarnessError('outcome_unknown', `${lost}, so this may or may not have happened. ${advice}`, {
    request_id,
  });
}

/** Returns a successful reply's bytes, or throws a `HarnessError`. A request that gets no answer is sent again. */
export async function exchange(transport: Transport, request: HttpRequest, requestId?: string): Promise<Uint8Array> {
  let perhapsSent = false;
  const attempt = async (): Promise<HttpReply> => {
    const reply = await transport.request(request).catch((cause: unknown) => {
      // p-retry gives up on anything but a plain error, and `fetch` fails with a TypeError.
      throw cause instanceof HarnessError ? cause : new Error(messageOf(cause), { cause });
    });
    // A reverse proxy answers so when it loses the gateway.
    if (reply.status >= 500 && !failureIn(reply)) throw new Error(`HTTP ${reply.status}`);
    return reply;
  };
  const reply = await pRetry(attempt, {
    ...BACKOFF,
    maxRetryTime: request.timeoutMs,
    onFailedAttempt: ({ error }) => {
      perhapsSent ||= !(error instanceof HarnessError);
    },
    shouldRetry: () => perhapsSent,
  }).catch((error: unknown) => {
    throw perhapsSent ? unanswered(error, requestId) : error;
  });
  if (reply.status === 200) return reply.bytes;
  const failure = failureIn(reply);
  throw failure ? HarnessError.from(failure) : notAHost(reply.status);
}
