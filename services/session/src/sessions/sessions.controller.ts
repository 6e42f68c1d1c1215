import { Args, OnCommand, OnQuery } from '@harness/bus';
import type { ArgsOf, CallerCommand, ResultOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { ChildrenService } from './children.service.js';
import { SessionsService } from './sessions.service.js';

@Controller()
export class SessionsController {
  constructor(
    private readonly sessions: SessionsService,
    private readonly children: ChildrenService,
  ) {}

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

  @OnQuery('session.check_child')
  checkChild(@Args() args: ArgsOf<'session.check_child'>): Promise<ResultOf<'session.check_child'>> {
    return this.children.check(args);
  }

  @OnQuery('session.start_child')
  startChild(@Args() args: ArgsOf<'session.start_child'>): Promise<void> {
    return this.children.start(args);
  }

  @OnQuery('session.direct_child')
  directChild(@Args() args: ArgsOf<'session.direct_child'>): Promise<void> {
    return this.children.direct(args);
  }

  @OnQuery('session.health')
  health(): void {}
}
