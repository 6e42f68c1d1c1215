import { Drafts, type DraftLocation } from '@harness/drafts';
import { Dispatcher, EventStore, type Job } from '@harness/event-store';
import { KeyedMutex, type Log, type Settings } from '@harness/platform';
import { sessionRows } from '@harness/read-models';
import type { Run } from '@harness/runs';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';
import { runnerId } from '../runner-id.js';
import { drafts, type Change } from './draft.decider.js';

/** Keeps each session's draft on disk and its record in the store in step. */
@Injectable()
export class DraftsService {
  readonly files: Drafts;
  readonly runner: string;
  /** Whatever reads or moves a session's baseline takes its turn here. */
  readonly bySession = new KeyedMutex();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    @InjectSettings() settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {
    const { coding_root: root, workspace_roots, home, folder } = settings;
    const limits = { max_files: folder.max_files, max_bytes: folder.max_megabytes * 1e6 };
    this.files = new Drafts({ root, workspace_roots, home, ...limits });
    this.runner = runnerId(settings);
  }

  async quarantineStrays(): Promise<void> {
    const sessions = await this.store.database.select({ id: sessionRows.id }).from(sessionRows);
    const strays = await this.files.quarantine(new Set(sessions.map(({ id }) => id)));
    if (strays.length > 0) this.log.warn({ drafts: strays }, 'moved drafts with no session to the quarantine');
  }

  /** Makes the draft for a session's first run. A later run that finds it gone gets `draft_missing`. */
  async open({ session, spec }: Run): Promise<DraftLocation> {
    if ((await this.dispatcher.read(drafts, session)) === undefined) {
      const { root, lane, folder } = spec;
      const [parent] = spec.ancestors;
      // A child's draft was branched when it was asked for.
      if (parent !== undefined) await this.files.locate(session);
      const { baseline, left_out: not_copied } = await this.files.create(session, folder);
      const origin = { session, root, lane, runner: this.runner, folder, parent, baseline };
      await this.dispatcher.run(session, (work) =>
        work.decide(drafts, session, { type: 'create', not_copied, ...origin }),
      );
    }
    return this.files.locate(session);
  }

  /** Whether any of these is a file that the user has, and not one that the agent made. */
  async holdsAny(session: string, paths: string[]): Promise<boolean> {
    const draft = await this.dispatcher.read(drafts, session);
    if (!draft) return false;
    return (await Promise.all(paths.map((path) => this.files.holds(session, draft.baseline, path)))).includes(true);
  }

  /** Takes the draft's proposal, and commits it together with `job`. A capture that finds nothing new leaves it as it is. */
  propose<Value>(session: string, partial: boolean, job: Job<Value>): Promise<Value> {
    return this.bySession.run(session, async () => {
      const draft = await this.dispatcher.read(drafts, session);
      if (!draft) return this.dispatcher.run(session, job);
      const { tree: head, left_out } = await this.files.capture(session);
      const unchanged = head === draft.head;
      const unfinished = unchanged ? partial && draft.partial : partial;
      const known = unchanged && draft.proposal ? { ...draft.proposal, partial: unfinished } : undefined;
      const change = known ?? (await this.changeOf(session, draft.baseline, head, unfinished));
      return this.dispatcher.run(session, async (work) => {
        await work.decide(drafts, session, { type: 'capture', head, partial: unfinished, left_out, change });
        return job(work);
      });
    });
  }

  /** For the end of a run, which must be recorded even when its draft is missing or too large to capture. */
  async salvage<Value>(session: string, job: Job<Value>): Promise<Value> {
    try {
      return await this.propose(session, true, job);
    } catch (err) {
      this.log.warn({ err, session }, 'took no proposal at the end of a run');
      return this.dispatcher.run(session, job);
    }
  }

  async changeOf(session: string, from: string, to: string, partial: boolean): Promise<Change | undefined> {
    const difference = await this.files.diff(session, from, to);
    if (!difference) return undefined;
    const { digest, files, patch } = difference;
    return { digest, partial, files, from, to, patch: await this.store.putBlob(patch) };
  }
}
