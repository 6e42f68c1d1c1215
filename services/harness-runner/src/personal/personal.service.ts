import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PERSONAL_LIMITS, type CallerCommand, type PersonalFile } from '@harness/contracts';
import { Dispatcher, EventStore } from '@harness/event-store';
import { KeyedMutex, type Settings } from '@harness/platform';
import { SANDBOX_PERSONAL, type Mount } from '@harness/sandbox';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';
import { personal, PERSONAL_ID } from './personal.decider.js';

/** The user's own instructions, skills and commands. The store holds them, and each runner keeps a copy to mount. */
@Injectable()
export class PersonalService {
  private readonly root: string;
  private readonly turns = new KeyedMutex();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    @InjectSettings() settings: Settings,
  ) {
    this.root = join(settings.coding_root, 'personal');
  }

  async import({ args, request }: CallerCommand<'runner.import'>): Promise<void> {
    await this.dispatcher.run(
      'personal',
      async (work) => {
        await work.decide(personal, PERSONAL_ID, args);
      },
      request,
    );
  }

  /** Brings the copies up to date, and says where a sandbox gets them. */
  mounts(): Promise<Mount[]> {
    return this.turns.run(this.root, async () => {
      const imports = Object.entries(await this.dispatcher.read(personal, PERSONAL_ID)).filter(([, blob]) => blob);
      await mkdir(this.root, { recursive: true });
      for (const name of await readdir(this.root))
        if (!imports.some(([, blob]) => blob === name)) await rm(join(this.root, name), { recursive: true });
      for (const [, blob] of imports) if (!existsSync(join(this.root, blob))) await this.unpack(blob);
      return imports.map(([source, blob]) => ({
        source: join(this.root, blob),
        target: `${SANDBOX_PERSONAL}/${source}`,
      }));
    });
  }

  private async unpack(blob: string): Promise<void> {
    const { bytes } = await this.store.readBlob(blob, 0, 2 * PERSONAL_LIMITS.request_bytes);
    const staging = join(this.root, 'staging');
    for (const { path, content_base64, executable } of JSON.parse(bytes.toString()) as PersonalFile[]) {
      await mkdir(dirname(join(staging, path)), { recursive: true });
      await writeFile(join(staging, path), content_base64, { encoding: 'base64', mode: executable ? 0o755 : 0o644 });
    }
    await rename(staging, join(this.root, blob));
  }
}
