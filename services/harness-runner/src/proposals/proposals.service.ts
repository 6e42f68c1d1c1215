import {
  failureOf,
  HarnessError,
  reaction,
  unwrap,
  type ArgsOf,
  type Failure,
  type Output,
  type Reply,
  type RequestKey,
} from '@harness/contracts';
import { Dispatcher, EventStore } from '@harness/event-store';
import { newId, type Log } from '@harness/platform';
import { draftRows } from '@harness/read-models';
import { InjectLog } from '@harness/service';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { drafts, present, type Draft, type Write } from './draft.decider.js';
import { DraftsService } from './drafts.service.js';

type Result = Output<'apply_proposal'>;

export interface ProposalCommand {
  args: ArgsOf<'runner.apply'>;
  /** Absent when an approval asks. */
  request?: RequestKey;
}

/** Applies, merges, reverts and rejects proposals. A write is recorded before and after it happens. */
@Injectable()
export class ProposalsService implements OnModuleInit {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    private readonly drafts: DraftsService,
    @InjectLog() private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.drafts.quarantineStrays();
    const cutShort = await this.store.database
      .select({ id: draftRows.id })
      .from(draftRows)
      .where(and(eq(draftRows.runner, this.drafts.runner), eq(draftRows.writing, true)));
    for (const { id } of cutShort) {
      await this.settle(id).catch((err: unknown) => this.log.error({ err, session: id }, 'could not settle an apply'));
    }
  }

  reject({ args: { session, digest }, request }: ProposalCommand): Promise<Result> {
    return this.dispatcher.run(
      session,
      async (work) => {
        const { state } = await work.decide(drafts, session, { type: 'reject', digest });
        const { folder, proposal, left_out } = state!;
        return { session, folder, proposal: present(proposal!, 'rejected', left_out) };
      },
      request,
    );
  }

  /** The outcome of an apply that the user approved in the inbox goes back to the inbox. */
  async apply({ args, request }: ProposalCommand): Promise<Result | undefined> {
    const { session, approval } = args;
    if (approval === undefined) return this.write('apply', { args, request });

    const error = await this.write('apply', { args, request: { id: `approval ${approval}`, digest: approval } }).then(
      () => undefined,
      (thrown: unknown) => failureOf(thrown),
    );
    await this.dispatcher.run(session, async (work) =>
      work.send(reaction('approval.report', { session, approval, error })),
    );
    return undefined;
  }

  write(kind: Write['kind'], { args: { session, digest }, request }: ProposalCommand): Promise<Result> {
    return this.drafts.bySession.run(session, async () => {
      await this.settle(session);
      const saved = request && (await this.store.savedReply(request));
      if (saved) return unwrap(saved as Reply<Result>);

      const operation = newId();
      const { state } = await this.dispatcher.run(session, (work) =>
        work.decide(drafts, session, { type: 'begin', operation, kind, digest, request }),
      );
      const { from, to } = state!.writing!.change;
      const { files } = this.drafts;
      const written =
        kind === 'revert'
          ? files.revert(session, { operation, of: state!.applied.at(-1)!.operation })
          : files.apply(session, { operation, from, to });
      const error = await written.catch((thrown: unknown) => failureOf(thrown));
      return (await this.settle(session, error ?? undefined))!;
    });
  }

  /**
   * Records how the session's write ended, if one has begun: the journal on disk knows. One that a crash undid gets
   * no receipt, so its command, which comes again, tries anew.
   */
  private async settle(session: string, error?: Failure): Promise<Result | undefined> {
    const draft = await this.dispatcher.read(drafts, session);
    if (!draft?.writing) return undefined;
    const { operation, request } = draft.writing;
    const applied = (await this.drafts.files.recover(operation)) === 'applied';
    const result = applied ? await this.finish(draft, draft.writing) : undefined;
    if (!applied) await this.dispatcher.run(session, (work) => work.decide(drafts, session, { type: 'abort', error }));
    await this.drafts.files.forget(operation);
    if (applied || !error) return result;
    return this.dispatcher.run(session, () => Promise.reject(HarnessError.from(error)), request);
  }

  private async finish(draft: Draft, { kind, change, request }: NonNullable<Draft['writing']>): Promise<Result> {
    const { session, folder, head, partial, left_out } = draft;
    const next = kind === 'revert' ? await this.drafts.changeOf(session, change.from, head, partial) : undefined;
    const result = { session, folder, proposal: present(change, kind === 'revert' ? 'open' : 'applied', left_out) };
    await this.dispatcher.run(
      session,
      async (work) => {
        await work.decide(drafts, session, { type: 'finish', change: next });
        return result;
      },
      request,
    );
    return result;
  }
}
