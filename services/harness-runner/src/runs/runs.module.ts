import { Module } from '@nestjs/common';
import { LibraryModule } from '../library/library.module.js';
import { PersonalModule } from '../personal/personal.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { ReadinessModule } from '../readiness/readiness.module.js';
import { ToolsModule } from '../tools/tool-sources.js';
import { RunsController } from './runs.controller.js';
import { RunsService } from './runs.service.js';

@Module({
  imports: [LibraryModule, PersonalModule, ProposalsModule, ReadinessModule, ToolsModule],
  controllers: [RunsController],
  providers: [RunsService],
})
export class RunsModule {}
