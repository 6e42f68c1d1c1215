import cookie from '@fastify/cookie';
import files from '@fastify/static';
import websocket from '@fastify/websocket';
import { errorStatus } from '@harness/contracts';
import { packagePath, type Log } from '@harness/platform';
import { httpFailureOf, InjectLog } from '@harness/service';
import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { AccessService } from './access/access.service.js';
import { ApiRoutes } from './rest/api.routes.js';
import { StreamRoutes } from './streams/stream.routes.js';

export const MAX_BODY_BYTES = 2 ** 20;

const SAFE_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

@Catch()
export class FailureFilter implements ExceptionFilter {
  constructor(@InjectLog() private readonly log: Log) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const error = httpFailureOf(thrown, reply.request.routeOptions.bodyLimit ?? MAX_BODY_BYTES, this.log);
    if (reply.raw.headersSent) return void reply.raw.destroy();
    if (error.code === 'unauthorized') void reply.header('www-authenticate', 'Bearer');
    void reply.status(errorStatus[error.code]).type('application/json').send({ error });
  }
}

export async function configureServer(app: NestFastifyApplication): Promise<void> {
  const fastify = app.getHttpAdapter().getInstance();
  const access = app.get(AccessService);
  app.useGlobalFilters(app.get(FailureFilter));
  await fastify.register(cookie);
  await fastify.register(websocket, { options: { maxPayload: 1024 } });
  // The web app holds no data, and is where a user signs in.
  await fastify.register(async (web) => {
    web.addHook('onRoute', (route) => void (route.config = { ...route.config, role: 'anyone' }));
    await web.register(files, { root: packagePath('dist/web'), wildcard: false, cacheControl: false });
  });
  // Before any body is read.
  fastify.addHook('onRequest', async (request, reply) => {
    void reply.headers(SAFE_HEADERS);
    await access.admit(request);
  });
  app.get(ApiRoutes).register(fastify);
  app.get(StreamRoutes).register(fastify);
}
