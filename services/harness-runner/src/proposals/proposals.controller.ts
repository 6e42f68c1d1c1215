import { Args, OnCommand, OnQuery } from '@harness/bus';
import type { ArgsOf, ResultOf } from '@harness/contracts';
import { findRuntime } from '@harness/runtimes';
import { Controller } from '@nestjs/common';
import { DraftsService } from './drafts.service.js';
import { ProposalsService, type ProposalCommand } from './proposals.service.js';

@Controller()
export class ProposalsController {
  constructor(
    private readonly proposals: ProposalsService,
    private readonly drafts: DraftsService,
  ) {}

  @OnQuery('runner.check_task')
  async checkTask(@Args() { agent, folder }: ArgsOf<'runner.check_task'>): Promise<ResultOf<'runner.check_task'>> {
    findRuntime(agent);
    return { folder: folder === undefined ? undefined : await this.drafts.files.check(folder) };
  }

  @OnCommand('runner.apply')
  apply(command: ProposalCommand): Promise<ResultOf<'runner.apply'> | undefined> {
    return this.proposals.apply(command);
  }

  @OnCommand('runner.revert')
  revert(command: ProposalCommand): Promise<ResultOf<'runner.revert'>> {
    return this.proposals.write('revert', command);
  }

  @OnCommand('runner.reject')
  reject(command: ProposalCommand): Promise<ResultOf<'runner.reject'>> {
    return this.proposals.reject(command);
  }
}
