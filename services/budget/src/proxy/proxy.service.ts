import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeShortfall } from '@harness/contracts';
import { Dispatcher } from '@harness/event-store';
import { admit, backendOf, inputTokensOf, priceOf, quote, type AdmittedRequest } from '@harness/model-wire';
import { callerGone, type Log, type Settings } from '@harness/platform';
import { runs } from '@harness/runs';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LedgerService, requireSpender, type Reserved } from '../ledger/ledger.service.js';
import {
  count,
  countedInput,
  failedTry,
  unreachable,
  type AgentRequest,
  type Exchange,
  type FailedTry,
} from './exchange.js';
import { neverSent, ProviderClient, type ProviderResponse } from './provider.client.js';
import { Refusal } from './refusal.js';
import { relay } from './relay.js';

const MAX_TRIES = 4;
const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 60_000;
const MAX_LOGGED_BYTES = 1_000_000;
const FREE = { type: 'settle', charge: { nanos: 0, input_tokens: 0, output_tokens: 0, estimated: false } } as const;

@Injectable()
export class ProxyService implements OnModuleDestroy {
  private readonly underWay = new Map<ServerResponse, Promise<unknown>>();
  private readonly logged = new LRUCache<string, true>({
    maxSize: MAX_LOGGED_BYTES,
    sizeCalculation: (_, key) => key.length,
  });

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly ledger: LedgerService,
    private readonly providers: ProviderClient,
    @InjectSettings() private readonly settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {}

  /** Cuts the requests that are under way, and waits until each has been charged. */
  async onModuleDestroy(): Promise<void> {
    for (const response of this.underWay.keys()) response.destroy();
    await Promise.allSettled(this.underWay.values());
  }

  serve(given: AgentRequest): Promise<void> {
    if (given.route.counts) return this.countTokens(given);
    const done = this.forward(given).finally(() => this.underWay.delete(given.response));
    this.underWay.set(given.response, done);
    return done;
  }

  /** Counting is free, so nothing is reserved for it. */
  private async countTokens(given: AgentRequest): Promise<void> {
    const exchange = await this.admit(given);
    const tokens = (await count(exchange)) ?? exchange.request.estimated_input_tokens;
    const body = JSON.stringify(given.route.format.countReply(tokens));
    given.response.writeHead(200, { 'content-type': 'application/json' }).end(body);
  }

  private async forward(given: AgentRequest): Promise<void> {
    const exchange = await this.admit(given);
    for (let tries = 1; ; tries++) {
      const failed = await this.tryOnce(exchange);
      if (failed === undefined) return;
      const pause_ms = failed.retry_after_ms ?? FIRST_PAUSE_MS * 2 ** (tries - 1);
      if (!failed.retryable || tries === MAX_TRIES || pause_ms > MAX_PAUSE_MS) {
        // An agent can mend a request that was wrong or too large, as by compacting its conversation.
        const final = failed.failure.code !== 'invalid_input' && failed.failure.code !== 'too_large';
        throw new Refusal({ failure: failed.failure, final }, failed);
      }
      await sleep(pause_ms, undefined, { signal: exchange.signal });
    }
  }

  private async admit(given: AgentRequest): Promise<Exchange> {
    const gone = callerGone(given.response);
    const run = await this.dispatcher.read(runs, given.claim.run);
    requireSpender(run, given.claim.epoch);
    const backend = backendOf(run.spec.model, this.settings.models);
    const { provider } = backend;
    const request = admit(given.route, given.body, backend, run.tools);
    this.logOmissions(run.run, request);
    return {
      ...given,
      request,
      provider,
      price: priceOf(run.spec.model, this.settings.prices),
      send: await this.providers.connect(provider, given.headers),
      signal: gone,
    };
  }

  /** An agent repeats itself in each request, so this says it once a run. */
  private logOmissions(run: string, { dropped_tools, left_out }: AdmittedRequest): void {
    if (dropped_tools.length + left_out.length === 0) return;
    const omissions = { run, dropped_tools, left_out };
    const key = JSON.stringify(omissions);
    if (this.logged.has(key)) return;
    this.logged.set(key, true);
    this.log.info(omissions, 'parts of a model request were not sent to the provider');
  }

  /** Reserves, sends and settles. Returns what went wrong if the agent has been sent nothing. */
  private async tryOnce(exchange: Exchange): Promise<FailedTry | undefined> {
    const { request, price, signal } = exchange;
    const reserved = await this.reserve(exchange);
    if ('shortfall' in reserved) {
      const { shortfall } = reserved;
      throw new Refusal({ failure: describeShortfall(shortfall), final: true, shortfall });
    }
    const record: Parameters<typeof relay>[0]['record'] = (command) => this.ledger.record(reserved.call, command);

    let reply: ProviderResponse;
    const abandoned = signal.aborted;
    try {
      reply = await exchange.send(request.encode(reserved.max_output_tokens), signal);
    } catch (error) {
      await record(abandoned || neverSent(error) ? FREE : { type: 'estimate', output_seen: 0 });
      return unreachable(error);
    }
    if (reply.statusCode !== 200) return (await Promise.all([failedTry(exchange.provider, reply), record(FREE)]))[0];
    const pipe = request.pipe(reserved.call.replaceAll('-', ''), Date.now());
    await relay({
      from: reply,
      to: exchange.response,
      pipe,
      streamed: request.streamed,
      price,
      signal,
      record,
      countInput: () => countedInput(exchange),
    });
    return undefined;
  }

  /** The bound on input is far above the truth, so before refusing for money it asks the provider for a count. */
  private async reserve(exchange: Exchange): Promise<Reserved> {
    const { claim, request, price, signal } = exchange;
    const wish = { input_tokens: inputTokensOf(request.worst), dropped_tools: request.dropped_tools };
    const first = await this.ledger.reserve(claim, { ...wish, quote: quote(request, price) }, signal);
    if (!('shortfall' in first) || first.shortfall.limit !== 'max_cost_usd') return first;

    const counted = await count(exchange).catch(() => undefined);
    if (counted === undefined) return first;
    return this.ledger.reserve(claim, { ...wish, quote: quote(request, price, counted) }, signal);
  }
}
