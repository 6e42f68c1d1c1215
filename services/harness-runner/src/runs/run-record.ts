import type { Dispatcher, Job } from '@harness/event-store';
import { fence, runs, type HolderCommand, type Run } from '@harness/runs';
import { journalOf, type JournalEvent } from './journal.aggregate.js';

/** The holder's way to write a run. Every write carries its epoch, and they are stored in the order of the calls. */
export class RunRecord {
  constructor(
    private readonly dispatcher: Dispatcher,
    /** As it was when it was claimed. */
    readonly claimed: Run,
  ) {}

  /** Resolves to whether the command was accepted. An effect that it announces may happen only if so. */
  tell(command: HolderCommand): Promise<boolean> {
    return this.dispatcher.run(this.claimed.session, this.job(command));
  }

  job(command: HolderCommand): Job<boolean> {
    const { run, epoch } = this.claimed;
    return async (work) => (await work.decide(runs, run, { ...command, epoch })).events.length > 0;
  }

  journal(event: JournalEvent): Promise<void> {
    const { run, epoch, session, spec } = this.claimed;
    return this.dispatcher.run(session, async (work) => {
      fence(await work.read(runs, run), epoch);
      await work.decide(journalOf(spec), run, event);
    });
  }
}
