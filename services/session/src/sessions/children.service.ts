import type { ArgsOf, ResultOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';
import { requireText } from './session-spec.js';
import { SessionsService } from './sessions.service.js';

/** What a parent's runner asks for its sub-agents. Each request can come again, and then does nothing more. */
@Injectable()
export class ChildrenService {
  constructor(
    private readonly sessions: SessionsService,
    @InjectSettings() private readonly settings: Settings,
  ) {}

  /** Throws whatever would keep the child from starting, and stores nothing. */
  async check(args: ArgsOf<'session.check_child'>): Promise<ResultOf<'session.check_child'>> {
    const { task, agent = this.settings.agent, model: asked } = args.delegation;
    requireText(task, 'task');
    const profile = await this.sessions.act((flow) => flow.admitChild(args));
    const { model } = await this.sessions.checkTask({ agent, profile, model: asked });
    return { agent, model };
  }

  start(args: ArgsOf<'session.start_child'>): Promise<void> {
    return this.sessions.act((flow) => flow.startChild(args));
  }

  async direct(args: ArgsOf<'session.direct_child'>): Promise<void> {
    const { parent, key, order } = args;
    if (order !== 'cancel') requireText(order.text, 'message');
    return this.sessions.act((flow) => flow.directChild(args), { id: `call ${parent} ${key}`, digest: args.child });
  }
}
