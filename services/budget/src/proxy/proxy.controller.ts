import { HarnessError, proxyHeaders } from '@harness/contracts';
import { routeOf } from '@harness/model-wire';
import { requireSetting, sameSecret, type Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Controller, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { AgentRequest } from './exchange.js';
import { ProxyService } from './proxy.service.js';

@Controller()
export class ProxyController {
  private readonly password: string;

  constructor(
    private readonly proxy: ProxyService,
    @InjectSettings() settings: Settings,
  ) {
    this.password = new URL(requireSetting(settings, 'proxy_url')).password;
  }

  @Post(['v1/*', 'v1beta/*'])
  serve(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.proxy.serve(this.fromRunner(request, reply));
  }

  /** Only a runner has the password, and it says which run a request is from. The agent holds no token. */
  private fromRunner({ method, url, headers, body }: FastifyRequest, reply: FastifyReply): AgentRequest {
    const run = String(headers[proxyHeaders.run]);
    if (!this.password || !sameSecret(headers.authorization ?? '', `Bearer ${this.password}`)) {
      throw new HarnessError('unauthorized', "The model proxy serves only this host's runners.");
    }
    const claim = { run, epoch: Number(headers[proxyHeaders.epoch]) };
    return {
      claim,
      route: routeOf(method, url),
      headers,
      body: Buffer.isBuffer(body) ? body : Buffer.alloc(0),
      response: reply.raw,
    };
  }
}
