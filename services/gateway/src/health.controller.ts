import { Bus } from '@harness/bus';
import { EventStore } from '@harness/event-store';
import { Controller, Get } from '@nestjs/common';
import { Allow } from './access/access.service.js';

const SERVICES = ['session', 'approval', 'budget', 'runner'] as const;

@Controller()
export class HealthController {
  constructor(
    private readonly bus: Bus,
    private readonly store: EventStore,
  ) {}

  /** Throws `unavailable`, naming the part that does not answer. */
  @Get('healthz')
  @Allow('anyone')
  async health(): Promise<{ status: 'ready' }> {
    const services = SERVICES.map((service) => this.bus.query(`${service}.health`, {}, 0));
    await Promise.all([this.store.database.$client.query('select'), ...services]);
    return { status: 'ready' };
  }
}
