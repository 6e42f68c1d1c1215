import { Module } from '@nestjs/common';
import { KeysModule } from '../keys/keys.module.js';
import { LedgerModule } from '../ledger/ledger.module.js';
import { ProviderClient } from './provider.client.js';
import { ProxyController } from './proxy.controller.js';
import { ProxyService } from './proxy.service.js';
import { RefusalFilter } from './refusal.filter.js';

@Module({
  imports: [KeysModule, LedgerModule],
  controllers: [ProxyController],
  providers: [ProviderClient, ProxyService, RefusalFilter],
})
export class ProxyModule {}
