import { reaction, type Approval, type Reaction } from '@harness/contracts';
import { row, type Aggregate, type Row } from '@harness/event-store';
import { approvalRows } from '@harness/read-models';
import {
  decideApproval,
  evolveApproval,
  type ApprovalCommand,
  type ApprovalEvent,
  type ApprovalState,
} from './approval.decider.js';

/** Sends a decision to whoever must act on it first. More money reaches the ledger before the run goes on. */
function deliver({ approval: { id: approval, session, operation, decision }, asker }: ApprovalState): Reaction[] {
  if (decision === undefined) return [];
  if (operation.kind === 'apply') {
    const args = { session, approval, digest: operation.proposal };
    return decision.approved ? [reaction('runner.apply', args, { runner: asker.runner })] : [];
  }
  if (asker.run === undefined) return [];
  const settlement = { session, run: asker.run, approval, decision };
  return decision.approved && operation.kind === 'budget' && operation.limit !== 'max_wall_seconds'
    ? [reaction('budget.raise', { ...settlement, account: operation.account, limit: operation.limit })]
    : [reaction('session.settle_approval', settlement)];
}

function project(doc: Approval): Row {
  const { id, session, status, kind, summary } = doc;
  const brief = { approval: id, kind, summary };
  const requested_ms = Date.parse(doc.requested_at);
  return row(approvalRows, id, { session, pending: status === 'pending', requested_ms, brief, doc });
}

export const approvals: Aggregate<ApprovalState | undefined, ApprovalCommand, ApprovalEvent> = {
  name: 'approval',
  initial: undefined,
  decide: decideApproval,
  evolve: evolveApproval,
  react: (state, event) => (state && event.type === 'approval.decided' ? deliver(state) : []),
  project: (state) => (state ? [project(state.approval)] : []),
  place: (state) => state?.asker,
};
