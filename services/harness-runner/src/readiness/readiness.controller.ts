import { Args, OnQuery } from '@harness/bus';
import type { ArgsOf, ResultOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { findProfile } from '@harness/policy';
import { chooseModel, NATIVE } from '@harness/runtimes';
import { InjectSettings } from '@harness/service';
import { Controller } from '@nestjs/common';
import { DraftsService } from '../proposals/drafts.service.js';
import { requireFit } from '../tools/toolset.js';
import { ReadinessService } from './readiness.service.js';

@Controller()
export class ReadinessController {
  constructor(
    private readonly readiness: ReadinessService,
    private readonly drafts: DraftsService,
    @InjectSettings() private readonly settings: Settings,
  ) {}

  @OnQuery('runner.health')
  health(): void {
    this.readiness.requireProof();
  }

  @OnQuery('runner.readiness')
  report(): Promise<ResultOf<'runner.readiness'>> {
    return this.readiness.report();
  }

  @OnQuery('runner.check_task')
  async checkTask(@Args() task: ArgsOf<'runner.check_task'>): Promise<ResultOf<'runner.check_task'>> {
    const runtime = await this.readiness.admit(task.agent);
    if (runtime) requireFit(runtime, findProfile(task.profile));
    const { model: usual, native_model = usual } = this.settings;
    const model = chooseModel(runtime ?? NATIVE, task.model, runtime ? usual : native_model);
    return { model, folder: task.folder === undefined ? undefined : await this.drafts.files.check(task.folder) };
  }
}
