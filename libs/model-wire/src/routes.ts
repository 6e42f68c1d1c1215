import { HarnessError, type Failure } from '@harness/contracts';
import { anthropic } from './anthropic/index.js';
import { agentStatusOf } from './errors.js';
import type { WireFormat } from './format.js';
import { gemini } from './gemini/index.js';
import { responses } from './responses/index.js';

export const MAX_REQUEST_BYTES = 32_000_000;

/** What an agent asks for at an address. */
export interface Route {
  url: string;
  format: WireFormat<unknown>;
  /** It asks for a token count, and not for a reply. */
  counts: boolean;
}

/** The first group matches in a request to count. */
const ROUTES: [RegExp, WireFormat<unknown>][] = [
  [/^\/v1\/messages(\/count_tokens)?(?:\?|$)/, anthropic],
  [/^\/v1\/responses(\/input_tokens)?(?:\?|$)/, responses],
  [/^\/v1(?:beta)?\/models\/[\w.:@/-]+:(?:generateContent|streamGenerateContent|(countTokens))(?:\?|$)/, gemini],
];

function findRoute(url: string): Route | undefined {
  for (const [pattern, format] of ROUTES) {
    const match = pattern.exec(url);
    if (match) return { url, format, counts: match[1] !== undefined };
  }
  return undefined;
}

/** Throws `not_found`. */
export function routeOf(method: string | undefined, url: string): Route {
  const route = method === 'POST' ? findRoute(url) : undefined;
  if (route) return route;
  throw new HarnessError('not_found', 'Only the model is here: POST to /v1/messages, /v1/responses or /v1beta/models.');
}

/** A failure as the client that called this address expects it. */
export function errorFor(
  url: string,
  failure: Failure,
  status = agentStatusOf(failure),
): { status: number; body: string } {
  const format = findRoute(url)?.format ?? anthropic;
  return { status, body: JSON.stringify(format.errorReply(status, failure.message)) };
}
