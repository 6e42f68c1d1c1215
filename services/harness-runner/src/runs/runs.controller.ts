import { Args, OnCommand } from '@harness/bus';
import type { ArgsOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { RunsService } from './runs.service.js';

@Controller()
export class RunsController {
  constructor(private readonly runs: RunsService) {}

  @OnCommand('runner.attend')
  attend(@Args() { run }: ArgsOf<'runner.attend'>): Promise<void> {
    return this.runs.attend(run);
  }
}
