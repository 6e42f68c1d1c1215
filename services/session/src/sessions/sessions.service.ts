import { Bus } from '@harness/bus';
import {
  unwrap,
  type ArgsOf,
  type CallerCommand,
  type Reply,
  type RequestKey,
  type ResultOf,
} from '@harness/contracts';
import { Dispatcher, EventStore, watchLeases } from '@harness/event-store';
import { newId, type Log, type Settings } from '@harness/platform';
import { runRows } from '@harness/read-models';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { sql } from 'drizzle-orm';
import { QUEUE } from '../queue/queue.decider.js';
import { SessionFlow } from './session-flow.js';
import { requireText, specOf } from './session-spec.js';

/** How long a start waits for a runner or the budget service that is restarting. */
const CHECK_PATIENCE_MS = 8000;

@Injectable()
export class SessionsService implements OnModuleInit, OnModuleDestroy {
  private stopWatching?: () => void;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    private readonly bus: Bus,
    @InjectSettings() private readonly settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    const { database } = this.store;
    this.stopWatching = watchLeases({
      database,
      lease_ms: this.settings.runs.lease_seconds * 1000,
      log: this.log,
      held: () =>
        database
          .select()
          .from(runRows)
          .where(sql`phase <> 'ended' and holder is not null`),
      expire: (run) => this.act((flow) => flow.expireLease(run.session, run.id)),
    });
    // The limits may have been raised since the queue last moved.
    await this.act((flow) => flow.schedule());
  }

  onModuleDestroy(): void {
    this.stopWatching?.();
  }

  /** Any command can move the queue, so all of them take turns under its key. */
  act<Value>(action: (flow: SessionFlow) => Promise<Value>, request?: RequestKey): Promise<Value> {
    const { slots, alive, idle_seconds } = this.settings.runs;
    const options = { limits: { slots, alive }, idle_ms: idle_seconds * 1000, newId };
    return this.dispatcher.run(QUEUE, (work) => action(new SessionFlow(work, options)), request);
  }

  /** Bad input is refused before anything is stored, so the same request id can be used once it is put right. */
  async start(command: CallerCommand<'session.start'>): Promise<ResultOf<'session.start'>> {
    const saved = await this.store.savedReply(command.request);
    if (saved) return unwrap(saved as Reply<ResultOf<'session.start'>>);

    const id = newId();
    const spec = specOf(id, command, this.settings);
    const task = { agent: spec.agent, profile: spec.profile, folder: spec.folder, model: command.args.model };
    const { folder, model } = await this.checkTask(task, !spec.exec);
    return this.act((flow) => flow.start(id, { ...spec, folder, model }, command.args.task), command.request);
  }

  /** Throws unless a runner can take the task, and its model has a key and a price. */
  async checkTask(task: ArgsOf<'runner.check_task'>, calls_model = true): Promise<ResultOf<'runner.check_task'>> {
    const checked = await this.bus.query('runner.check_task', task, CHECK_PATIENCE_MS);
    if (calls_model) await this.bus.query('budget.check_model', { model: checked.model }, CHECK_PATIENCE_MS);
    return checked;
  }

  async send({ args, request }: CallerCommand<'session.send'>): Promise<ResultOf<'session.send'>> {
    requireText(args.text, 'message');
    return this.act((flow) => flow.send(args), request);
  }
}
