import {
  HarnessError,
  type Approval,
  type Caller,
  type Failure,
  type Operation,
  type SessionSpec,
  type StoryEvents,
} from '@harness/contracts';
import type { EventsOf } from '@harness/event-store';
import { digestOf, summarize } from '@harness/policy';

/** Where the decision goes: to the run that asked, or for an apply to the runner that holds the draft. */
export interface Asker {
  root: string;
  lane: string;
  run?: string;
  runner?: string;
}

export interface ApprovalState {
  approval: Approval;
  asker: Asker;
}

export interface ApprovalRequest {
  id: string;
  session: string;
  spec: SessionSpec;
  run?: string;
  runner?: string;
  reason: string;
  operation: Operation;
}

interface Verdict {
  caller: Caller;
  approved: boolean;
  digest?: string;
  reason?: string;
  amount?: number;
}

export type ApprovalCommand =
  | ({ type: 'request' } & ApprovalRequest)
  | ({ type: 'decide' } & Verdict)
  | { type: 'withdraw' }
  | { type: 'report'; error?: Failure };

export type ApprovalEvent = EventsOf<
  Pick<StoryEvents, 'approval.decided' | 'approval.withdrawn'> & {
    'approval.requested': StoryEvents['approval.requested'] & { asker: Asker };
    'approval.returned': { approval: string; error?: Failure };
  }
>;

function request({ id, session, spec, run, runner, reason, operation }: ApprovalRequest): ApprovalEvent {
  const { title, agent, root, lane } = spec;
  const shown = { kind: operation.kind, summary: summarize(operation), digest: digestOf(operation), reason };
  const asker = { root, lane, run, runner };
  return { type: 'approval.requested', data: { id, session, title, agent, ...shown, asker, operation } };
}

function decideOnce({ id, status, digest, operation }: Approval, verdict: Verdict): ApprovalEvent {
  const { caller, approved, reason, amount } = verdict;
  if (caller.role !== 'owner') throw new HarnessError('forbidden', 'Only the owner can decide an approval.');
  if (status !== 'pending') {
    const was = status === 'withdrawn' ? 'withdrawn, because what asked for it has ended' : `${status} already`;
    throw new HarnessError('already_decided', `This request was ${was}. See what waits with "harness inbox list".`);
  }
  if (verdict.digest !== undefined && verdict.digest !== digest) {
    throw new HarnessError('digest_mismatch', 'That digest is of another operation. Read the request again.');
  }
  if (amount !== undefined && operation.kind !== 'budget') {
    throw new HarnessError('invalid_input', 'An amount goes only with a request for more budget. Leave it out.');
  }
  const increase = approved && operation.kind === 'budget' ? (amount ?? operation.increase) : undefined;
  return { type: 'approval.decided', data: { id, approved, by: caller.name, reason, increase } };
}

export function decideApproval(command: ApprovalCommand, state: ApprovalState | undefined): ApprovalEvent[] {
  const approval = state?.approval;
  switch (command.type) {
    case 'request':
      return approval ? [] : [request(command)];
    case 'decide':
      if (!approval) throw new HarnessError('not_found', 'There is no such approval.');
      return [decideOnce(approval, command)];
    case 'withdraw':
      return approval?.status === 'pending' ? [{ type: 'approval.withdrawn', data: { id: approval.id } }] : [];
    case 'report':
      if (approval?.status !== 'approved' || approval.result) return [];
      return [{ type: 'approval.returned', data: { approval: approval.id, error: command.error } }];
  }
}

export function evolveApproval(
  state: ApprovalState | undefined,
  event: ApprovalEvent,
  time_ms: number,
): ApprovalState | undefined {
  const time = new Date(time_ms).toISOString();
  const change = (to: Partial<Approval>): ApprovalState | undefined =>
    state && { ...state, approval: { ...state.approval, ...to } };
  switch (event.type) {
    case 'approval.requested': {
      const { asker, ...requested } = event.data;
      return { asker, approval: { ...requested, status: 'pending', requested_at: time } };
    }
    case 'approval.decided': {
      const { id: _id, ...decision } = event.data;
      return change({ status: decision.approved ? 'approved' : 'denied', decided_at: time, decision });
    }
    case 'approval.withdrawn':
      return change({ status: 'withdrawn', decided_at: time });
    case 'approval.returned':
      return change({ result: { error: event.data.error } });
  }
}
