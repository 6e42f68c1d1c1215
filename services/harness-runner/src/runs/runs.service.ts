import { Bus } from '@harness/bus';
import { HarnessError } from '@harness/contracts';
import { Dispatcher, EventStore, Lease, type Work } from '@harness/event-store';
import { KeyedMutex, type Log, type Settings } from '@harness/platform';
import { findProfile } from '@harness/policy';
import { runRows } from '@harness/read-models';
import { NO_TERMS, runs, type Run } from '@harness/runs';
import { toolNames } from '@harness/runtimes';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { and, eq, ne } from 'drizzle-orm';
import { PersonalService } from '../personal/personal.service.js';
import { DraftsService } from '../proposals/drafts.service.js';
import { ReadinessService } from '../readiness/readiness.service.js';
import type { HostTool } from '../tools/host-tool.js';
import { ToolSources } from '../tools/tool-sources.js';
import { LiveRun, type Workshop } from './live-run.js';
import { RunRecord } from './run-record.js';

/** Claims runs, keeps those that it holds going, and settles those that an earlier process left behind. */
@Injectable()
export class RunsService implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly live = new Map<string, LiveRun>();
  private readonly byRun = new KeyedMutex();
  private readonly lease: Lease;
  private readonly workshop: Workshop;
  private closing = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    private readonly drafts: DraftsService,
    private readonly sources: ToolSources,
    readiness: ReadinessService,
    personal: PersonalService,
    bus: Bus,
    @InjectSettings() settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {
    this.lease = new Lease(store.database, settings.runs.lease_seconds * 1000, log);
    this.workshop = { settings, log, bus, drafts, personal, readiness, executor: readiness.executor };
  }

  async onApplicationBootstrap(): Promise<void> {
    const left = await this.store.database
      .select({ id: runRows.id })
      .from(runRows)
      .where(and(eq(runRows.runner, this.drafts.runner), ne(runRows.phase, 'ended')));
    for (const { id } of left) this.attendLater(id);
  }

  async onModuleDestroy(): Promise<void> {
    this.closing = true;
    const held = [...this.live.values()];
    for (const run of held) run.stop();
    await Promise.allSettled(held.map(({ ended }) => ended));
    await this.lease.release();
  }

  /** Does whatever the run's record now asks of this runner. */
  attend(id: string): Promise<void> {
    return this.byRun.run(id, async () => {
      const run = await this.dispatcher.read(runs, id);
      const live = this.live.get(id);
      if (run && live) return live.follow(run);
      if (this.closing) throw new HarnessError('unavailable', 'This runner is stopping.');
      if (run?.phase === 'requested') return this.claim(run);
      if (run && run.phase !== 'ended' && run.runner === this.drafts.runner) return this.settle(run);
    });
  }

  private attendLater(id: string): void {
    this.attend(id).catch((err: unknown) => this.log.error({ err, run: id }, 'could not settle a run'));
  }

  private async claim(run: Run): Promise<void> {
    const { run: id, session, spec } = run;
    // A run whose agent has left the registry, or whose tools cannot be had, is claimed all the same, so that it fails with the reason.
    const runtime = this.workshop.readiness.registry.runtimes.find((known) => known.id === spec.agent);
    const profile = findProfile(spec.profile);
    const tools = runtime ? this.sources.of(run, runtime, profile) : Promise.resolve(new Map<string, HostTool>());
    const hosted = await tools.then(
      (found) => [...found.keys()],
      () => [],
    );
    const terms = runtime ? { tools: [...toolNames(runtime, profile), ...hosted], bounds: runtime.bounds } : NO_TERMS;
    const claim = { type: 'claim', runner: this.drafts.runner, holder: this.lease.holder, terms } as const;
    const { state, events } = await this.dispatcher.run(session, (work) => work.decide(runs, id, claim));
    if (!state || events.length === 0) return;

    const live = new LiveRun(new RunRecord(this.dispatcher, state), this.workshop, tools);
    this.live.set(id, live);
    live.ended.then(
      () => this.live.delete(id),
      (err: unknown) => {
        this.log.warn({ err, session, run: id }, 'a run ended without a record of it');
        this.live.delete(id);
        this.attendLater(id);
      },
    );
  }

  /** The run is this runner's, but no process holds it. It ends only once its sandbox is confirmed gone. */
  private async settle({ run: id, session }: Run): Promise<void> {
    const expire = (work: Work): Promise<unknown> => work.decide(runs, id, { type: 'expire' });
    try {
      await this.workshop.executor.ensureGone(id);
    } catch (error) {
      await this.dispatcher.run(session, expire);
      throw error;
    }
    await this.drafts.salvage(session, async (work) => {
      await expire(work);
      await work.decide(runs, id, { type: 'settle' });
    });
  }
}
