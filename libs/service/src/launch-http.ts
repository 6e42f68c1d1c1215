import type { Settings } from '@harness/platform';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { nestOptions, type Launch } from './run-service.js';

/** Launches a service that has an HTTP server beside its transport. */
export function launchHttp(options: {
  port(settings: Settings): number;
  max_body_bytes: number;
  configure(app: NestFastifyApplication): void | Promise<void>;
}): Launch {
  return async (root, microservice, settings) => {
    // Loaded here, so that the services with no server do not carry it.
    const { FastifyAdapter } = await import('@nestjs/platform-fastify');
    const adapter = new FastifyAdapter({
      bodyLimit: options.max_body_bytes,
      forceCloseConnections: true,
      routerOptions: { maxParamLength: 1000 },
    });
    const app = await NestFactory.create<NestFastifyApplication>(root, adapter, { ...nestOptions, bodyParser: false });
    // Closing on a body that is too large would cut off a client that is still sending before it reads why.
    adapter.getInstance().addHook('onSend', (_request, reply, _payload, done) => {
      if (reply.statusCode === 413) void reply.removeHeader('connection');
      done();
    });
    await options.configure(app);
    app.connectMicroservice(microservice);
    await app.listen(options.port(settings), settings.bind);
    await app.startAllMicroservices();
    return app;
  };
}
