import { HarnessError } from '@harness/contracts';
import type { Dispatcher, Job } from '@harness/event-store';
import { fence, runs, type HolderCommand, type Run } from '@harness/runs';
import { journalOf, type JournalEvent } from './journal.aggregate.js';

/** The holder's way to write a run. Every write carries its epoch, and they are stored in the order of the calls. */
export class RunRecord {
  /** Nothing more is stored but through `job`, so that whoever replays the turn finds it as a crash would leave it. */
  sealed = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    /** As it was when it was claimed. */
    readonly claimed: Run,
  ) {}

  /** Resolves to whether the command was accepted. An effect that it announces may happen only if so. */
  tell(command: HolderCommand): Promise<boolean> {
    return this.commit(this.job(command), []);
  }

  job(command: HolderCommand): Job<boolean> {
    const { run, epoch } = this.claimed;
    return async (work) => (await work.decide(runs, run, { ...command, epoch })).events.length > 0;
  }

  journal(event: JournalEvent): Promise<void> {
    return this.commit(async () => {}, [event]);
  }

  /** Stores what the job decides together with these events of the timeline. */
  async commit<Value>(job: Job<Value>, events: JournalEvent[]): Promise<Value> {
    const { run, epoch, session, spec } = this.claimed;
    if (this.sealed) throw new HarnessError('stale_epoch', 'This run is stopping.');
    return this.dispatcher.run(session, async (work) => {
      fence(await work.recall(runs, run), epoch);
      for (const event of events) await work.decide(journalOf(spec), run, event);
      return job(work);
    });
  }
}
