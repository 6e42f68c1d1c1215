import type { Settings } from '@harness/platform';
import { Registry } from '@harness/runtimes';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';

/** What this runner can take on. */
@Injectable()
export class ReadinessService {
  readonly registry: Registry;

  constructor(@InjectSettings() settings: Settings) {
    this.registry = Registry.load(settings.registry);
  }
}
