import { HarnessError, type ArgsOf, type CallerCommand, type ResultOf } from '@harness/contracts';
import { Dispatcher, EventStore, type Work } from '@harness/event-store';
import { digestOf } from '@harness/policy';
import { approvalRows, draftRows, requireOwnFolder, requireProposal, sessionRows } from '@harness/read-models';
import { runs } from '@harness/runs';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { approvals } from './approval.aggregate.js';

/** How often a client may put one proposal back in the inbox after the user has answered. */
const MAX_APPLY_REQUESTS = 10;

/** Puts a run's question in the inbox while it is open, and takes it out once it is not. */
async function followQuestion(work: Work, runId: string, id: string): Promise<void> {
  const run = await work.read(runs, runId);
  const question = run?.turn?.questions.find(({ approval }) => approval === id);
  if (run && question) {
    const { reason, operation } = question;
    const { session, spec } = run;
    await work.decide(approvals, id, { type: 'request', id, session, spec, run: runId, reason, operation });
  } else {
    await work.decide(approvals, id, { type: 'withdraw' });
  }
}

@Injectable()
export class InboxService {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
  ) {}

  followQuestion({ session, run, approval }: ArgsOf<'approval.follow_question'>): Promise<void> {
    return this.dispatcher.run(session, (work) => followQuestion(work, run, approval));
  }

  decide({ args, caller, request }: CallerCommand<'approval.decide'>): Promise<void> {
    const { session, approval, ...verdict } = args;
    const job = async (work: Work): Promise<void> => {
      // The turn may have ended a moment ago, with word of it still on its way.
      const run = (await work.read(approvals, approval))?.asker.run;
      if (run !== undefined) await followQuestion(work, run, approval);
      await work.decide(approvals, approval, { type: 'decide', caller, ...verdict });
    };
    return this.dispatcher.run(session, job, request);
  }

  /** Asking again for a proposal that is in the inbox returns the approval that is there. */
  requestApply(command: CallerCommand<'approval.request_apply'>): Promise<ResultOf<'approval.request_apply'>> {
    const { session, digest } = command.args;
    const job = async (work: Work): Promise<{ approval: string }> => {
      const [found] = await this.store.database
        .select({ session: sessionRows.doc, draft: draftRows.doc, runner: draftRows.runner })
        .from(sessionRows)
        .innerJoin(draftRows, eq(draftRows.id, sessionRows.id))
        .where(eq(sessionRows.id, session));
      const { files, status } = requireProposal(found?.draft.proposal, digest);
      const spec = found?.session.spec;
      requireOwnFolder(spec?.ancestors[0]);
      if (status === 'rejected') throw new HarnessError('wrong_state', 'The user rejected this proposal.');
      if (spec?.folder === undefined) throw new HarnessError('wrong_state', 'The session has no folder to apply to.');

      const operation = { kind: 'apply', folder: spec.folder, proposal: digest, files } as const;
      const reason = `"${command.caller.name}" asks to write these changes to your folder.`;
      for (let asked = 0; asked < MAX_APPLY_REQUESTS; asked++) {
        const id = digestOf([session, digest, asked]).slice(0, 16);
        const request = { id, session, spec, runner: found?.runner, reason, operation };
        const { state } = await work.decide(approvals, id, { type: 'request', ...request });
        if (state?.approval.status === 'pending') return { approval: id };
      }
      throw new HarnessError('wrong_state', 'The user has already answered for this proposal. Leave it to them.');
    };
    return this.dispatcher.run(session, job, command.request);
  }

  followProposal({ session }: ArgsOf<'approval.follow_proposal'>): Promise<void> {
    return this.dispatcher.run(session, async (work) => {
      const pending = await this.store.database
        .select({ approval: approvalRows.doc, draft: draftRows.doc })
        .from(approvalRows)
        .innerJoin(draftRows, eq(draftRows.id, approvalRows.session))
        .where(and(eq(approvalRows.session, session), eq(approvalRows.pending, true)));
      for (const { approval, draft } of pending) {
        const open = draft.proposal?.status === 'open' ? draft.proposal.digest : undefined;
        if (approval.operation.kind === 'apply' && approval.operation.proposal !== open) {
          await work.decide(approvals, approval.id, { type: 'withdraw' });
        }
      }
    });
  }

  async report({ session, approval, error }: ArgsOf<'approval.report'>): Promise<void> {
    await this.dispatcher.run(session, (work) => work.decide(approvals, approval, { type: 'report', error }));
  }
}
