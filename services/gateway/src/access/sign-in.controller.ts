import { API_PREFIX, SIGN_IN_PATH } from '@harness/contracts';
import { Body, Controller, HttpCode, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { AccessService, Allow } from './access.service.js';
import { BROWSER_LIFE_MS, TokensService } from './tokens.service.js';

@Controller(API_PREFIX)
export class SignInController {
  constructor(
    private readonly tokens: TokensService,
    private readonly access: AccessService,
  ) {}

  @Post(SIGN_IN_PATH)
  @HttpCode(200)
  @Allow('anyone')
  async signIn(@Body('code') code: unknown, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    const secret = await this.tokens.redeem(typeof code === 'string' ? code : '');
    const options = { httpOnly: true, sameSite: 'strict', path: API_PREFIX, maxAge: BROWSER_LIFE_MS / 1000 } as const;
    void reply.setCookie(this.access.cookieName, secret, options);
    return {};
  }
}
