import type { Arguments, Output } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { Injectable } from '@nestjs/common';
import { CommandsService, type Call } from './commands.service.js';

@Injectable()
export class ImportOperation {
  constructor(
    private readonly commands: CommandsService,
    private readonly store: EventStore,
  ) {}

  /** The files are too large for the bus, so the command carries their blob's id. */
  async run({ source, files }: Arguments<'import_personal'>, call: Call): Promise<Output<'import_personal'>> {
    const blob = files.length > 0 ? await this.store.putBlob(Buffer.from(JSON.stringify(files))) : undefined;
    await this.commands.send('runner.import', { source, blob }, call);
    return { source, files: files.length };
  }
}
