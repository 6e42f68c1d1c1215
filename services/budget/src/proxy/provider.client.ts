import type { IncomingHttpHeaders } from 'node:http';
import type { Provider } from '@harness/contracts';
import { anthropic } from '@harness/model-wire';
import type { Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';
import { EnvHttpProxyAgent, request, type Dispatcher } from 'undici';
import { KeysService } from '../keys/keys.service.js';

const SILENCE_MS = 600_000;

export type ProviderResponse = Dispatcher.ResponseData;
export type Post = (path: string, body: Buffer, signal: AbortSignal) => Promise<ProviderResponse>;

/** The only code that puts a key on the wire. It follows no redirect and tries nothing twice. */
@Injectable()
export class ProviderClient {
  private readonly dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });

  constructor(
    private readonly keys: KeysService,
    @InjectSettings() private readonly settings: Settings,
  ) {}

  /** Throws `no_key`. */
  async connect(provider: Provider, agentHeaders: IncomingHttpHeaders): Promise<Post> {
    const headers = anthropic.headers(agentHeaders, await this.keys.get(provider));
    const base = this.settings[provider].base_url.replace(/(\/v1)?\/*$/, '');
    const { dispatcher } = this;
    return (path, body, signal) => request(base + path, { method: 'POST', headers, body, signal, dispatcher });
  }
}

/** Whether a request failed before any of it was sent, so that it cannot have cost anything. */
export function neverSent(error: unknown): boolean {
  const { code, syscall } = error as NodeJS.ErrnoException;
  const connecting = syscall === 'connect' || syscall === 'getaddrinfo' || error instanceof AggregateError;
  return connecting || /^UND_ERR_CONNECT_TIMEOUT$|CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_/.test(code ?? '');
}
