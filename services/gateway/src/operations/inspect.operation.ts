import { HarnessError, type Output, type Reply, type Session } from '@harness/contracts';
import { EventStore, receipts } from '@harness/event-store';
import { approvalRows, findByPrefix, runRows, sessionRows } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import { desc, eq } from 'drizzle-orm';
import { SessionOperations } from './session.operations.js';

const MAX_LISTED = 50;

type Inspection = Output<'inspect'>;
type RunRow = typeof runRows.$inferSelect;

function describeRun({ id, phase, doc: { turn, stop, error, abandoned } }: RunRow): string[] {
  const why = {
    user: 'the user stopped it',
    idle: 'it was idle',
    room: 'its memory was needed',
    bound: 'it reached its bounds',
  };
  const state = {
    requested: 'waits for a runner to claim it',
    claimed: 'is starting',
    ready: 'has a live sandbox',
    lost: 'lost its runner, and nobody has confirmed that its sandbox is gone',
    ended: abandoned
      ? 'was abandoned, with no confirmation that its sandbox is gone'
      : `has ended${stop ? ` because ${why[stop]}` : ''}, and its sandbox is confirmed gone`,
  }[phase];
  const findings = [`Run ${id} ${state}.`];
  if (turn?.outcome === 'unknown') {
    findings.push(`The prompt of turn ${turn.id} was sent. Nobody saw how it ended, and it will not be sent again.`);
  } else if (turn) {
    findings.push(
      `The prompt of turn ${turn.id} was ${turn.prompted ? 'sent' : 'not sent'}; the turn is ${turn.outcome ?? 'open'}.`,
    );
  }
  return error ? [...findings, `It failed: ${error.message}`] : findings;
}

function nextStepOf({ session, status, waiting, proposal }: Session, latest: RunRow | undefined): string | undefined {
  if (latest?.phase === 'lost') return `harness reconcile ${session} --run-id ${latest.id}`;
  if (waiting) return `harness inbox show ${waiting.approval}`;
  if (proposal) return `harness proposal show ${session}`;
  return status === 'interrupted' || status === 'failed' ? `harness send ${session} "Go on."` : undefined;
}

/** Explains an id from the saved record alone, so it works with no other service alive. */
@Injectable()
export class InspectOperation {
  constructor(
    private readonly sessions: SessionOperations,
    private readonly store: EventStore,
  ) {}

  async inspect(id: string): Promise<Inspection> {
    const { database } = this.store;
    const [[receipt], session, run, approval] = await Promise.all([
      database.select().from(receipts).where(eq(receipts.id, id)),
      findByPrefix(database, sessionRows, id),
      findByPrefix(database, runRows, id),
      findByPrefix(database, approvalRows, id),
    ]);
    if (receipt) return this.ofRequest(id, receipt.reply as Reply<{ session?: string } | undefined>, receipt.time);
    if (session) return { kind: 'session', id: session.id, ...(await this.ofSession(session.id)) };
    if (run) return { kind: 'run', id: run.id, ...(await this.ofSession(run.session)), findings: describeRun(run) };
    if (!approval) {
      const unseen = 'If it is a request id, that request has had no effect so far.';
      throw new HarnessError('not_found', `No session, run, approval or request has the id "${id}". ${unseen}`);
    }
    const { status, summary, decision } = approval.doc;
    const findings = [`Approval ${approval.id} is ${status}${decision ? ` by ${decision.by}` : ''}: ${summary}`];
    return {
      kind: 'approval',
      id: approval.id,
      ...(await this.ofSession(approval.session)),
      findings,
      approvals: [approval.doc],
    };
  }

  private async ofRequest(id: string, reply: Reply<{ session?: string } | undefined>, time: Date): Promise<Inspection> {
    const session = 'value' in reply ? reply.value?.session : undefined;
    const outcome = 'failure' in reply ? `refused: ${reply.failure.message}` : 'carried out.';
    const rest = session === undefined ? { runs: [], approvals: [] } : await this.ofSession(session);
    return { kind: 'request', id, ...rest, findings: [`At ${time.toISOString()} the request was ${outcome}`] };
  }

  private async ofSession(id: string): Promise<Omit<Inspection, 'kind' | 'id'>> {
    const { database } = this.store;
    const [session, runs, approvals] = await Promise.all([
      this.sessions.queries.view(id, 20),
      database
        .select()
        .from(runRows)
        .where(eq(runRows.session, id))
        .orderBy(desc(runRows.requested_ms))
        .limit(MAX_LISTED),
      database
        .select()
        .from(approvalRows)
        .where(eq(approvalRows.session, id))
        .orderBy(desc(approvalRows.requested_ms))
        .limit(MAX_LISTED),
    ]);
    const latest = runs.find((run) => run.id === session.run);
    const { proposal } = session;
    return {
      findings: [
        `Session ${id} is ${session.status}.`,
        ...(latest ? describeRun(latest) : []),
        ...(proposal ? [`It has a ${proposal.partial ? 'partial ' : ''}proposal that is not applied.`] : []),
      ],
      next_step: nextStepOf(session, latest),
      session,
      runs: runs.map(({ id: run, phase, runner, requested_ms, doc }) => ({
        run,
        phase,
        runner,
        requested_at: new Date(requested_ms).toISOString(),
        ...doc,
      })),
      approvals: approvals.map(({ doc }) => doc),
    };
  }
}
