import { OnCommand } from '@harness/bus';
import type { CallerCommand, ResultOf } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { LibraryService } from './library.service.js';

@Controller()
export class LibraryController {
  constructor(private readonly library: LibraryService) {}

  @OnCommand('runner.forget')
  forget(command: CallerCommand<'runner.forget'>): Promise<ResultOf<'runner.forget'>> {
    return this.library.forget(command);
  }
}
