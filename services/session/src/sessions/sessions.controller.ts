import { Args, OnCommand, OnQuery } from '@harness/bus';
import type { ArgsOf, CallerCommand, ResultOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { SessionsService } from './sessions.service.js';

@Controller()
export class SessionsController {
  constructor(private readonly sessions: SessionsService) {}

  @OnCommand('session.start')
  start(command: CallerCommand<'session.start'>): Promise<ResultOf<'session.start'>> {
    return this.sessions.start(command);
  }

  @OnCommand('session.send')
  send(command: CallerCommand<'session.send'>): Promise<ResultOf<'session.send'>> {
    return this.sessions.send(command);
  }

  @OnCommand('session.cancel')
  cancel({ args, request }: CallerCommand<'session.cancel'>): Promise<ResultOf<'session.cancel'>> {
    return this.sessions.act((flow) => flow.cancel(args.session), request);
  }

  @OnCommand('session.stop')
  stop({ args, request }: CallerCommand<'session.stop'>): Promise<void> {
    return this.sessions.act((flow) => flow.stop(args.session), request);
  }

  @OnCommand('session.reconcile')
  reconcile({ args, request }: CallerCommand<'session.reconcile'>): Promise<void> {
    return this.sessions.act((flow) => flow.reconcile(args), request);
  }

  @OnCommand('session.follow')
  follow(@Args() args: ArgsOf<'session.follow'>): Promise<void> {
    return this.sessions.act((flow) => flow.follow(args.session));
  }

  @OnCommand('session.settle_approval')
  settleApproval(@Args() args: ArgsOf<'session.settle_approval'>): Promise<void> {
    return this.sessions.act((flow) => flow.settleApproval(args));
  }

  @OnCommand('session.expire_idle')
  expireIdle(@Args() args: ArgsOf<'session.expire_idle'>): Promise<void> {
    return this.sessions.act((flow) => flow.expireIdle(args));
  }

  @OnQuery('session.health')
  health(): void {}
}
