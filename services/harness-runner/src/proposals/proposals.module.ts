import { Module } from '@nestjs/common';
import { DraftsService } from './drafts.service.js';
import { ProposalsController } from './proposals.controller.js';
import { ProposalsService } from './proposals.service.js';

@Module({
  controllers: [ProposalsController],
  providers: [DraftsService, ProposalsService],
  exports: [DraftsService, ProposalsService],
})
export class ProposalsModule {}
