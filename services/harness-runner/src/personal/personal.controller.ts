import { OnCommand } from '@harness/bus';
import type { CallerCommand } from '@harness/contracts';
import { Controller } from '@nestjs/common';
import { PersonalService } from './personal.service.js';

@Controller()
export class PersonalController {
  constructor(private readonly personal: PersonalService) {}

  @OnCommand('runner.import')
  import(command: CallerCommand<'runner.import'>): Promise<void> {
    return this.personal.import(command);
  }
}
