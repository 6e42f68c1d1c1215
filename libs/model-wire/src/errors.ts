import type { IncomingHttpHeaders } from 'node:http';
import { errorStatus, oneLine, visible, type ErrorCode, type Failure, type Provider } from '@harness/contracts';
import { z } from 'zod';
import { readJson } from './read-json.js';

export interface ProviderError {
  failure: Failure;
  retryable: boolean;
  retry_after_ms?: number;
}

const NAMES: Record<Provider, string> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI',
  google: 'Google',
  compatible: 'The model server',
};

const OVERFLOW = /prompt is too long|context[ _](length|window|size)|exceeds the maximum number of tokens/i;
const NO_CREDIT = /"(enforced_spend_limit_reached|insufficient_quota)"/;
/** Google answers a wrong key with a 400. */
const WRONG_KEY = /"API_KEY_INVALID"|API key not valid/;
/** Google gives the delay in the body. */
const RETRY_DELAY = /"retryDelay":\s*"([\d.]+)s"/;

const errorReply = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform((e) => e.message)]),
});

/** Whether a provider says that the conversation no longer fits. Each agent compacts at its own format's way to say so. */
export function isOverflow(message: string): boolean {
  return OVERFLOW.test(message);
}

/** A provider's text, made fit to show. */
export function providerWords(text: string): string {
  return oneLine(visible(text.slice(0, 4000)), 1000);
}

/** Clients retry a 409 or a 5xx, which cannot help in these cases, and answer a 401 by asking the user to sign in. */
export function agentStatusOf({ code }: Failure): number {
  return code === 'invalid_key' || errorStatus[code] === 409 ? 400 : errorStatus[code];
}

export function readError(
  provider: Provider,
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
): ProviderError {
  const lasting = (code: ErrorCode, message: string): ProviderError => ({
    failure: { code, message },
    retryable: false,
  });
  const name = NAMES[provider];
  // The reply is left out here, since a gateway may quote the key in it.
  if (status === 401 || status === 403 || WRONG_KEY.test(body))
    return lasting(
      'invalid_key',
      `${name} refused the API key (HTTP ${status}). Run \`harness auth set ${provider}\`.`,
    );

  const reason = providerWords(readJson(errorReply, body)?.error ?? body);
  const said = `${name} answered HTTP ${status}${reason && ` (${reason})`}.`;
  if (status === 402 || NO_CREDIT.test(body))
    return lasting('provider_error', `${said} Check the account's credit and spend limit with the provider.`);
  if (status === 404) return lasting('unknown_model', `${said} Check the model's name and the provider's base URL.`);
  if (status === 413) return lasting('too_large', `${said} Send fewer or smaller files.`);
  // Agents act on the provider's own words here, as when "prompt is too long" makes them compact.
  if (status === 400 || status === 422) return lasting('invalid_input', reason || said);
  if (status !== 408 && status !== 429 && status < 500)
    return lasting('provider_error', `${said} Check the provider's base URL.`);

  const seconds = Number(headers['retry-after'] || RETRY_DELAY.exec(body)?.[1]);
  return {
    failure: { code: 'provider_error', message: `${said} Try again later.` },
    retryable: true,
    ...(Number.isFinite(seconds) && seconds >= 0 && { retry_after_ms: Math.ceil(seconds * 1000) }),
  };
}
