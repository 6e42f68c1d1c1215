import type { IncomingHttpHeaders } from 'node:http';
import type { Provider } from '@harness/contracts';
import { apiUrl, headersFor, type Post } from '@harness/model-wire';
import { Injectable } from '@nestjs/common';
import { EnvHttpProxyAgent, request, type Dispatcher } from 'undici';
import { KeysService } from '../keys/keys.service.js';

const SILENCE_MS = 600_000;

export type ProviderResponse = Dispatcher.ResponseData;
export type Send = (post: Post, signal: AbortSignal) => Promise<ProviderResponse>;

/** The only code that puts a key on the wire. It follows no redirect and tries nothing twice. */
@Injectable()
export class ProviderClient {
  private readonly dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });

  constructor(private readonly keys: KeysService) {}

  /** Throws `invalid_settings` or `no_key`. */
  async connect(provider: Provider, agentHeaders: IncomingHttpHeaders): Promise<Send> {
    const { base_url, key } = await this.keys.accessTo(provider);
    const headers = headersFor(provider, key, agentHeaders);
    const base = apiUrl(provider, base_url);
    const { dispatcher } = this;
    return ({ path, body }, signal) => request(base + path, { method: 'POST', headers, body, signal, dispatcher });
  }
}

/** Whether a request failed before any of it was sent, so that it cannot have cost anything. */
export function neverSent(error: unknown): boolean {
  const { code, syscall } = error as NodeJS.ErrnoException;
  const connecting = syscall === 'connect' || syscall === 'getaddrinfo' || error instanceof AggregateError;
  return connecting || /^UND_ERR_CONNECT_TIMEOUT$|CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_/.test(code ?? '');
}
