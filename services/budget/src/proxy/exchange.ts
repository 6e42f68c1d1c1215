import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { messageOf, type Provider } from '@harness/contracts';
import {
  quote,
  readCount,
  readError,
  type AdmittedRequest,
  type Price,
  type ProviderError,
  type Route,
} from '@harness/model-wire';
import type { Input } from '../ledger/call.decider.js';
import type { Claim } from '../ledger/ledger.service.js';
import type { ProviderResponse, Send } from './provider.client.js';
import { Refusal } from './refusal.js';

const COUNT_PATIENCE_MS = 3000;

export interface AgentRequest {
  claim: Claim;
  route: Route;
  headers: IncomingHttpHeaders;
  body: Buffer;
  response: ServerResponse;
}

/** A request that has been checked, and all that it takes to send it. */
export interface Exchange extends AgentRequest {
  request: AdmittedRequest;
  price: Price;
  provider: Provider;
  send: Send;
  /** Aborts when the agent goes away. */
  signal: AbortSignal;
}

export type FailedTry = ProviderError & { status?: number };

export async function failedTry(
  provider: Provider,
  { statusCode: status, headers, body }: ProviderResponse,
): Promise<FailedTry> {
  const error = readError(provider, status, headers, await body.text().catch(() => ''));
  return { ...error, status: error.retryable ? status : undefined };
}

/** The provider's own count of a request's input. Undefined if it has no counter, as many gateways have not. */
export async function count({ request, provider, send, signal }: Exchange): Promise<number | undefined> {
  if (!request.encodeCount) return undefined;
  const reply = await send(request.encodeCount(), signal).catch((error: unknown) => {
    throw new Refusal({ failure: unreachable(error).failure, final: false });
  });
  if (reply.statusCode === 200) return readCount(await reply.body.text());
  const failed = await failedTry(provider, reply);
  if (reply.statusCode === 404) return undefined;
  throw new Refusal({ failure: failed.failure, final: false }, failed);
}

/** The agent may have gone by now, so this has a deadline of its own. */
export async function countedInput(exchange: Exchange): Promise<Input | undefined> {
  const { request, price } = exchange;
  const tokens = await count({ ...exchange, signal: AbortSignal.timeout(COUNT_PATIENCE_MS) }).catch(() => undefined);
  return tokens === undefined
    ? undefined
    : { input_tokens: tokens, input_nanos: quote(request, price, tokens).input_nanos };
}

export function unreachable(error: unknown): FailedTry {
  const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
  const message = `The provider could not be reached (${cause}). Check the network and the provider's base URL.`;
  return { failure: { code: 'provider_error', message }, retryable: true };
}
