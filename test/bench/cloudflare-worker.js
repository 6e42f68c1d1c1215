// @cloudflare/codemode's durable runtime as a Worker. It runs the posted program, whose one tool is in Node.
import { CodemodeConnector, createCodemodeRuntime, DynamicWorkerExecutor } from '@cloudflare/codemode';
import { DurableObject } from 'cloudflare:workers';

export { CodemodeRuntime } from '@cloudflare/codemode';

class Service extends CodemodeConnector {
  name() {
    return 'service';
  }

  tools() {
    return { ping: { execute: async () => (await this.env.SERVICE.fetch('http://service/ping')).json() } };
  }
}

export class Programs extends DurableObject {
  async fetch(request) {
    const executor = new DynamicWorkerExecutor({ loader: this.env.LOADER });
    const runtime = createCodemodeRuntime({ ctx: this.ctx, executor, connectors: [new Service(this.ctx, this.env)] });
    return Response.json(await runtime.execute({ code: await request.text() }));
  }
}

export default { fetch: (request, env) => env.PROGRAMS.getByName('bench').fetch(request) };
