import { failureOf, type Approval, type ErrorCode } from '@harness/contracts';
import { useRef, useState, type MouseEvent, type ReactNode } from 'react';
import { client } from '../client.js';
import type { Notice } from './notices.js';

const UNITS = { max_cost_usd: 'US dollars', max_model_calls: 'model calls', max_wall_seconds: 'seconds' };
/** Failures after which the operation may have gone ahead all the same. */
const FAILURES: Partial<Record<ErrorCode, string>> = {
  outcome_unknown: 'Outcome unknown',
  already_decided: 'Already answered',
};

interface Props {
  approval: Approval;
  answerable: boolean;
  /** What cannot be seen can be refused, and not approved. */
  shownWhole: boolean;
  notify: (notice: Notice) => void;
}

export function AnswerForm({ approval, answerable, shownWhole, notify }: Props): ReactNode {
  const { id, digest, operation, summary } = approval;
  const amount = useRef<HTMLInputElement>(null);
  const [reason, setReason] = useState('');
  const [sent, setSent] = useState(false);
  const canRefuse = answerable && !sent;
  const canApprove = canRefuse && shownWhole;

  const send = (answer: Promise<Approval>, done: string): void => {
    setSent(true);
    answer.then(
      () => notify({ title: `${done}: ${summary}` }),
      (error: unknown) => {
        const failure = failureOf(error);
        notify({ title: `${FAILURES[failure.code] ?? `Not ${done.toLowerCase()}`}: ${summary}`, failure });
        setSent(false);
      },
    );
  };
  // The second half of a double click is never a decision of its own.
  const approve = ({ detail: clicks }: MouseEvent): void => {
    if (!canApprove || clicks > 1 || amount.current?.reportValidity() === false) return;
    const answer = client.approve({ approval: id, digest, amount: amount.current?.valueAsNumber });
    send(answer, operation.kind === 'apply' ? 'Applied' : 'Approved');
  };
  const refuse = ({ detail: clicks }: MouseEvent): void => {
    if (!canRefuse || clicks > 1) return;
    send(client.deny({ approval: id, digest, reason: reason.trim() || undefined }), 'Refused');
  };

  return (
    <footer aria-busy={sent}>
      {operation.kind === 'budget' && (
        <label className="amount">
          Amount to add
          <input
            ref={amount}
            type="number"
            required
            min={operation.limit === 'max_cost_usd' ? 0.0001 : 1}
            step={operation.limit === 'max_model_calls' ? 1 : 'any'}
            defaultValue={operation.increase}
          />
          {UNITS[operation.limit]}
        </label>
      )}
      <input
        className="reason"
        aria-label="Reason for refusing"
        placeholder="Reason for refusing (optional)"
        maxLength={4000}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      {/* `disabled` would take the keyboard's focus away each time that the list changes. */}
      <button type="button" aria-disabled={!canRefuse} onClick={refuse}>
        Refuse
      </button>
      <button type="button" className="primary" aria-disabled={!canApprove} onClick={approve}>
        Approve
      </button>
    </footer>
  );
}
