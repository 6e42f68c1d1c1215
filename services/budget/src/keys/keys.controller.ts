import { Args, OnQuery } from '@harness/bus';
import type { ArgsOf } from '@harness/contracts';
import { parseModel, priceOf } from '@harness/model-wire';
import type { Settings } from '@harness/platform';
import { InjectSettings } from '@harness/service';
import { Controller } from '@nestjs/common';
import { KeysService } from './keys.service.js';

@Controller()
export class KeysController {
  constructor(
    private readonly keys: KeysService,
    @InjectSettings() private readonly settings: Settings,
  ) {}

  @OnQuery('budget.store_key')
  store(@Args() { provider, key }: ArgsOf<'budget.store_key'>): Promise<void> {
    return this.keys.store(provider, key);
  }

  @OnQuery('budget.check_model')
  async checkModel(@Args() { model }: ArgsOf<'budget.check_model'>): Promise<void> {
    priceOf(model, this.settings.prices);
    await this.keys.accessTo(parseModel(model).provider);
  }
}
