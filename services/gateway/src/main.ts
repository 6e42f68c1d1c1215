import { launchHttp, runService } from '@harness/service';
import { GatewayModule } from './gateway.module.js';
import { configureServer, MAX_BODY_BYTES } from './server.js';

await runService({
  name: 'gateway',
  addresses: () => [],
  modules: [GatewayModule],
  // A caller would rather hear that Postgres is away than wait for it.
  database_patience_ms: 5000,
  launch: launchHttp({ port: (settings) => settings.port, max_body_bytes: MAX_BODY_BYTES, configure: configureServer }),
});
