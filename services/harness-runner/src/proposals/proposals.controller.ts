import { OnCommand } from '@harness/bus';
import type { ResultOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { ProposalsService, type ProposalCommand } from './proposals.service.js';

@Controller()
export class ProposalsController {
  constructor(private readonly proposals: ProposalsService) {}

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
