import { Bus } from '@harness/bus';
import { Engine } from '@harness/code-mode';
import { HarnessError } from '@harness/contracts';
import { Dispatcher, EventStore, Lease, type Work } from '@harness/event-store';
import { KeyedMutex, type Log, type Settings } from '@harness/platform';
import { findProfile } from '@harness/policy';
import { runRows } from '@harness/read-models';
import { NO_TERMS, outlivesHolder, runs, type Run, type RunTerms } from '@harness/runs';
import { NATIVE, toolNames } from '@harness/runtimes';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { and, eq, ne } from 'drizzle-orm';
import { progressMark } from '../native/memory.js';
import { EXECUTE } from '../native/programs.js';
import { LibraryService } from '../library/library.service.js';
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
    library: LibraryService,
    personal: PersonalService,
    bus: Bus,
    @InjectSettings() settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {
    this.lease = new Lease(store.database, settings.runs.lease_seconds * 1000, log);
    const { executor } = readiness;
    this.workshop = {
      settings,
      log,
      bus,
      dispatcher,
      store,
      drafts,
      library,
      personal,
      readiness,
      executor,
      engine: new Engine(),
    };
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
    this.workshop.engine.close();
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

  /** A run whose agent has left the registry, or whose tools cannot be had, is claimed all the same, so that it fails with the reason. */
  private async claim(run: Run): Promise<void> {
    const tools = this.toolsOf(run);
    const terms = await tools.then((found) => this.termsOf(run, [...found.keys()])).catch(() => NO_TERMS);
    const claim = { type: 'claim', runner: this.drafts.runner, holder: this.lease.holder, terms } as const;
    const { state, events } = await this.dispatcher.run(run.session, (work) => work.decide(runs, run.run, claim));
    if (state && events.length > 0) this.hold(state, tools);
  }

  private async toolsOf(run: Run): Promise<Map<string, HostTool>> {
    const { agent } = run.spec;
    const profile = findProfile(run.spec.profile);
    if (agent !== NATIVE.id) return this.sources.of(run, this.workshop.readiness.registry.find(agent), profile);
    const granted = await this.sources.granted({ run, profile, external: false });
    return new Map(granted.map((tool) => [tool.path, tool]));
  }

  private termsOf({ spec }: Run, host_tools: string[]): RunTerms {
    if (spec.exec) return { ...NO_TERMS, recovery: 'replay' };
    if (spec.agent === NATIVE.id)
      return { tools: [EXECUTE], bounds: NATIVE.bounds, recovery: 'replay', takes_offers: true };
    const runtime = this.workshop.readiness.registry.find(spec.agent);
    return { tools: [...toolNames(runtime, findProfile(spec.profile)), ...host_tools], bounds: runtime.bounds };
  }

  private hold(run: Run, tools: Promise<Map<string, HostTool>>): void {
    const { run: id, session } = run;
    // The run meets this failure in its own time.
    tools.catch(() => {});
    const live = new LiveRun(new RunRecord(this.dispatcher, run), this.workshop, tools);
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

  /** The run is this runner's, but no process holds it. It ends or goes on only once its sandbox is confirmed gone. */
  private async settle(run: Run): Promise<void> {
    const { run: id, session } = run;
    const expire = (work: Work): Promise<unknown> => work.decide(runs, id, { type: 'expire' });
    try {
      await this.workshop.executor.ensureGone(id);
    } catch (error) {
      await this.dispatcher.run(session, expire);
      throw error;
    }
    if (outlivesHolder(run)) {
      const mark = await progressMark(this.dispatcher, session);
      const { state } = await this.dispatcher.run(session, async (work) => {
        await expire(work);
        return work.decide(runs, id, { type: 'reclaim', holder: this.lease.holder, mark });
      });
      if (state?.holder === this.lease.holder) return this.hold(state, this.toolsOf(state));
    }
    await this.drafts.salvage(session, async (work) => {
      await expire(work);
      await work.decide(runs, id, { type: 'settle' });
    });
  }
}
