import { Args, OnQuery } from '@harness/bus';
import type { ArgsOf, ResultOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { findProfile, rulesFor } from '@harness/policy';
import { InjectSettings } from '@harness/service';
import { Controller } from '@nestjs/common';

@Controller()
export class RulesController {
  constructor(@InjectSettings() private readonly settings: Settings) {}

  @OnQuery('approval.rules')
  rules(@Args() { ask, unattended, profile }: ArgsOf<'approval.rules'>): ResultOf<'approval.rules'> {
    return rulesFor({ host: this.settings.approvals.ask, caller: ask, unattended, profile: findProfile(profile) });
  }

  @OnQuery('approval.health')
  health(): void {}
}
