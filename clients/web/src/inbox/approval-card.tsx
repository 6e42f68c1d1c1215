import { timeAgo, visibleLine } from '@harness/client';
import type { Approval, Operation } from '@harness/contracts';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { OperationView } from '../operation/operation-view.js';
import { PatchView } from '../operation/patch-view.js';
import { AnswerForm } from './answer-form.js';
import type { Notice } from './notices.js';

const HEADINGS: Record<Operation['kind'], string> = {
  read: 'Read a file',
  edit: 'Edit a file',
  delete: 'Delete a file',
  command: 'Run a command',
  connector: 'Call a connector',
  program: 'Run a program',
  other: 'Use a tool',
  budget: 'Raise a budget',
  apply: 'Apply changes to your folder',
};

interface Props {
  approval: Approval;
  highlighted: boolean;
  answerable: boolean;
  nowMs: number;
  notify: (notice: Notice) => void;
}

export function ApprovalCard({ approval, highlighted, answerable, nowMs, notify }: Props): ReactNode {
  const { id, session, agent, title, reason, operation, requested_at } = approval;
  const card = useRef<HTMLElement>(null);
  const [patchShown, setPatchShown] = useState(false);
  useEffect(() => {
    if (highlighted) card.current?.scrollIntoView();
  }, [highlighted]);

  return (
    <article ref={card} aria-labelledby={`heading-${id}`} aria-current={highlighted || undefined}>
      <header>
        <h2 id={`heading-${id}`}>{HEADINGS[operation.kind]}</h2>
        <time dateTime={requested_at}>{timeAgo(requested_at, nowMs)}</time>
        <p className="asker">
          <b>{visibleLine(agent)}</b> in session <code title={session}>{session.slice(0, 8)}</code> ·{' '}
          <bdi>{visibleLine(title)}</bdi>
        </p>
      </header>
      <p className="why">{visibleLine(reason)}</p>
      <OperationView operation={operation} />
      {operation.kind === 'apply' && (
        <PatchView session={session} digest={operation.proposal} onShown={setPatchShown} />
      )}
      <AnswerForm
        approval={approval}
        answerable={answerable}
        shownWhole={operation.kind !== 'apply' || patchShown}
        notify={notify}
      />
    </article>
  );
}
