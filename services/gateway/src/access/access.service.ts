import { HarnessError, type Caller, type Role } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Injectable, SetMetadata } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { TokensService } from './tokens.service.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The least role that may call the route. One that names none is the owner's. */
    role?: Role | 'anyone';
  }
  interface FastifyRequest {
    /** Set on every route but those open to anyone. */
    caller: Caller;
  }
}

/** Nest's `RouteConfig`, by its key: importing it would load the HTTP adapter along with the controllers. */
export const Allow = (role: Role | 'anyone'): MethodDecorator => SetMetadata('__fastify_route_config__', { role });

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

/** Decides who a request is from, and whether they may make it. */
@Injectable()
export class AccessService {
  /** Browsers share cookies among ports, so each host has its own name for one. */
  readonly cookieName: string;

  constructor(
    private readonly tokens: TokensService,
    @InjectSettings() settings: Settings,
  ) {
    this.cookieName = `harness_${settings.port}`;
  }

  async admit(request: FastifyRequest): Promise<void> {
    const { host = '', origin } = request.headers;
    if (!LOOPBACK_HOST.test(host)) {
      throw new HarnessError('forbidden', 'The host answers only at 127.0.0.1 or localhost.');
    }
    if (origin !== undefined && origin !== `http://${host}`) {
      throw new HarnessError('forbidden', 'The host takes no requests from other web pages.');
    }
    const needed = request.is404 ? 'anyone' : (request.routeOptions.config.role ?? 'owner');
    if (needed === 'anyone') return;

    const { role, name } = await this.identify(request);
    // A caller may ask to be treated as less than it is.
    request.caller = { name, role: request.headers['x-harness-role'] === 'client' ? 'client' : role };
    if (needed === 'owner' && request.caller.role !== 'owner') {
      throw new HarnessError('forbidden', 'A client cannot do this. It is for the user, in the inbox or the CLI.');
    }
  }

  async identify({ headers, cookies, method }: FastifyRequest): Promise<Caller> {
    const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    const cookie = headers.authorization === undefined ? cookies[this.cookieName] : undefined;
    // A browser sends its cookie from a page on any local port, so the request must show that it is from ours.
    const fromOurPage =
      headers.origin !== undefined ||
      (method === 'GET' && !headers.upgrade && ['same-origin', 'none'].includes(headers['sec-fetch-site'] ?? ''));
    const caller = bearer
      ? await this.tokens.identify(bearer, 'bearer')
      : cookie && fromOurPage && (await this.tokens.identify(cookie, 'browser'));
    if (caller) return caller;
    const cause = bearer ? 'The token is wrong or was revoked.' : 'The request has no token.';
    const next =
      'Send one from "harness token create --role client" as a Bearer token, or sign in with "harness open".';
    throw new HarnessError('unauthorized', `${cause} ${next}`);
  }
}
