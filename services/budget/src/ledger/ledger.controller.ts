import { Args, OnCommand, OnQuery } from '@harness/bus';
import type { ArgsOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { LedgerService } from './ledger.service.js';

@Controller()
export class LedgerController {
  constructor(private readonly ledger: LedgerService) {}

  @OnCommand('budget.raise')
  raise(@Args() args: ArgsOf<'budget.raise'>): Promise<void> {
    return this.ledger.raise(args);
  }

  @OnQuery('budget.health')
  health(): void {}
}
