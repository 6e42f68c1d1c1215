import { proxyHeaders, type Failure } from '@harness/contracts';
import { errorFor, MAX_REQUEST_BYTES } from '@harness/model-wire';
import type { Log } from '@harness/platform';
import { InjectLog, httpFailureOf } from '@harness/service';
import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Refusal } from './refusal.js';

/** No later request of the turn can succeed until the user has acted. */
const FINAL: Failure['code'][] = ['no_key', 'invalid_settings', 'unpriced_model', 'unknown_model'];

/** Answers every failure in the agent's own wire format. */
@Catch()
export class RefusalFilter implements ExceptionFilter {
  constructor(@InjectLog() private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (reply.raw.headersSent || reply.raw.destroyed) return void reply.raw.destroy();
    const { refusal, provider } = error instanceof Refusal ? error : this.refusalOf(error);
    const { status, body } = errorFor(reply.request.url, refusal.failure, provider.status);
    void reply
      .status(status)
      .type('application/json')
      .headers({
        [proxyHeaders.refusal]: encodeURIComponent(JSON.stringify(refusal)),
        ...(refusal.final && { 'x-should-retry': 'false' }),
        ...(provider.retry_after_ms !== undefined && { 'retry-after': Math.ceil(provider.retry_after_ms / 1000) }),
      })
      .send(body);
  }

  private refusalOf(error: unknown): Refusal {
    const failure = httpFailureOf(error, MAX_REQUEST_BYTES, this.log);
    return new Refusal({ failure, final: FINAL.includes(failure.code) });
  }
}
