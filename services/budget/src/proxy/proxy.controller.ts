import { HarnessError, proxyHeaders } from '@harness/contracts';
import { requireSetting, sameSecret, type Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Controller, Header, HttpCode, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ProxyService, type AgentRequest } from './proxy.service.js';

@Controller('v1/messages')
export class ProxyController {
  private readonly password: string;

  constructor(
    private readonly proxy: ProxyService,
    @InjectSettings() settings: Settings,
  ) {
    this.password = new URL(requireSetting(settings, 'proxy_url')).password;
  }

  @Post()
  createMessage(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.proxy.createMessage(this.fromRunner(request, reply));
  }

  @Post('count_tokens')
  @HttpCode(200)
  @Header('content-type', 'application/json')
  countTokens(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    return this.proxy.countTokens(this.fromRunner(request, reply));
  }

  /** Only a runner has the password, and it says which run a request is from. The agent holds no token. */
  private fromRunner({ headers, body }: FastifyRequest, reply: FastifyReply): AgentRequest {
    const run = String(headers[proxyHeaders.run]);
    if (!this.password || !sameSecret(headers.authorization ?? '', `Bearer ${this.password}`)) {
      throw new HarnessError('unauthorized', "The model proxy serves only this host's runners.");
    }
    const claim = { run, epoch: Number(headers[proxyHeaders.epoch]) };
    return { claim, headers, body: Buffer.isBuffer(body) ? body : Buffer.alloc(0), response: reply.raw };
  }
}
