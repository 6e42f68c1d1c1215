import type { IncomingHttpHeaders } from 'node:http';
import { errorStatus, oneLine, visible, type ErrorCode, type Failure } from '@harness/contracts';
import { z } from 'zod';
import type { ProviderError } from '../format.js';
import { readJson } from './read-json.js';

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
};

const errorReply = z.object({
  error: z.object({ message: z.string(), details: z.object({ error_code: z.unknown().optional() }).nullish() }),
});

function errorJson(type: string, message: string): string {
  return JSON.stringify({ type: 'error', error: { type, message } });
}

export function error({ code, message }: Failure): { status: number; body: string } {
  // Clients retry a 409 or a 5xx, which cannot help in these cases, and answer a 401 by asking the user to sign in.
  const status = code === 'invalid_key' || errorStatus[code] === 409 ? 400 : errorStatus[code];
  return { status, body: errorJson(TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'), message) };
}

/** An event's last name wins, so the first lines turn a half-sent event into a ping, whose data clients do not parse. */
export function streamError(message: string): string {
  return `\nevent: ping\ndata: {"type":"ping"}\n\nevent: error\ndata: ${errorJson('overloaded_error', message)}\n\n`;
}

export function readError(status: number, headers: IncomingHttpHeaders, body: string): ProviderError {
  const lasting = (code: ErrorCode, message: string): ProviderError => ({
    failure: { code, message },
    retryable: false,
  });
  // The reply is left out here, since a gateway may quote the key in it.
  if (status === 401 || status === 403)
    return lasting(
      'invalid_key',
      `Anthropic refused the API key (HTTP ${status}). Run \`harness auth set anthropic\`.`,
    );

  const reply = readJson(errorReply, body)?.error;
  const reason = oneLine(visible((reply?.message ?? body).slice(0, 4000)), 1000);
  const said = `Anthropic answered HTTP ${status}${reason && ` (${reason})`}.`;
  if (status === 402 || reply?.details?.error_code === 'enforced_spend_limit_reached')
    return lasting('provider_error', `${said} Check the account's credit and spend limit in the Anthropic Console.`);
  if (status === 404) return lasting('unknown_model', `${said} Check the model's name and the provider's base URL.`);
  if (status === 413) return lasting('too_large', `${said} Send fewer or smaller files.`);
  // Agents act on the provider's own words here, as when "prompt is too long" makes them compact.
  if (status === 400) return lasting('invalid_input', reason || said);
  if (status !== 408 && status !== 429 && status < 500)
    return lasting('provider_error', `${said} Check the provider's base URL.`);

  const seconds = Number(headers['retry-after'] || NaN);
  return {
    failure: { code: 'provider_error', message: `${said} Try again later.` },
    retryable: true,
    ...(Number.isFinite(seconds) && seconds >= 0 && { retry_after_ms: Math.ceil(seconds * 1000) }),
  };
}
