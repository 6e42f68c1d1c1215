import { MAX_REQUEST_BYTES } from '@harness/model-wire';
import { requireSetting } from '@harness/platform';
import { launchHttp, runService } from '@harness/service';
import { KeysModule } from './keys/keys.module.js';
import { LedgerModule } from './ledger/ledger.module.js';
import { ProxyModule } from './proxy/proxy.module.js';
import { RefusalFilter } from './proxy/refusal.filter.js';

await runService({
  name: 'budget',
  addresses: () => ['budget'],
  modules: [KeysModule, LedgerModule, ProxyModule],
  launch: launchHttp({
    port: (settings) => Number(new URL(requireSetting(settings, 'proxy_url')).port),
    max_body_bytes: MAX_REQUEST_BYTES,
    configure(app) {
      const fastify = app.getHttpAdapter().getInstance();
      fastify.removeAllContentTypeParsers();
      fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
      app.useGlobalFilters(app.get(RefusalFilter));
    },
  }),
});
