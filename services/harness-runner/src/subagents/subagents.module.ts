import { Module } from '@nestjs/common';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { ToolSources } from '../tools/tool-sources.js';
import { subagentTools } from './subagent-tools.js';
import { SubagentsService } from './subagents.service.js';

@Module({ imports: [ProposalsModule], providers: [SubagentsService] })
export class SubagentsModule {
  constructor(sources: ToolSources, subagents: SubagentsService) {
    sources.add({ toolsFor: ({ external, run }) => (external ? [] : subagentTools(subagents, run.session)) });
  }
}
