import { Readable } from 'node:stream';
import { API_PREFIX, streams } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { Controller, Get, Param, Query, StreamableFile } from '@nestjs/common';
import { Allow } from '../access/access.service.js';
import { PageOperations } from '../operations/page.operations.js';

const PART_BYTES = 4 * 2 ** 20;

@Controller(API_PREFIX)
export class PatchController {
  constructor(
    private readonly pages: PageOperations,
    private readonly store: EventStore,
  ) {}

  @Get(streams.patch.path)
  @Allow(streams.patch.role)
  async download(@Param('session') session: string, @Query('digest') digest?: string): Promise<StreamableFile> {
    const { id, patch } = await this.pages.currentProposal(session, digest);
    const disposition = `attachment; filename="${id}.patch"`;
    return new StreamableFile(Readable.from(this.parts(patch)), { type: 'text/x-diff', disposition });
  }

  private async *parts(blob: string): AsyncGenerator<Buffer> {
    for (let offset = 0, total = 1; offset < total; offset += PART_BYTES) {
      const { bytes, total_bytes } = await this.store.readBlob(blob, offset, PART_BYTES);
      total = total_bytes;
      yield bytes;
    }
  }
}
