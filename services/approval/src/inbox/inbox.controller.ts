import { Args, OnCommand } from '@harness/bus';
import type { ArgsOf, CallerCommand, ResultOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { InboxService } from './inbox.service.js';

@Controller()
export class InboxController {
  constructor(private readonly inbox: InboxService) {}

  @OnCommand('approval.follow_question')
  followQuestion(@Args() args: ArgsOf<'approval.follow_question'>): Promise<void> {
    return this.inbox.followQuestion(args);
  }

  @OnCommand('approval.follow_proposal')
  followProposal(@Args() args: ArgsOf<'approval.follow_proposal'>): Promise<void> {
    return this.inbox.followProposal(args);
  }

  @OnCommand('approval.request_apply')
  requestApply(command: CallerCommand<'approval.request_apply'>): Promise<ResultOf<'approval.request_apply'>> {
    return this.inbox.requestApply(command);
  }

  @OnCommand('approval.decide')
  decide(command: CallerCommand<'approval.decide'>): Promise<void> {
    return this.inbox.decide(command);
  }

  @OnCommand('approval.report')
  report(@Args() args: ArgsOf<'approval.report'>): Promise<void> {
    return this.inbox.report(args);
  }
}
