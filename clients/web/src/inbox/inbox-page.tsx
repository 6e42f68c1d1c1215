import { useEffect, useState, type ReactNode } from 'react';
import { ApprovalCard } from './approval-card.js';
import './inbox.css';
import { Notices, useNotices } from './notices.js';
import { useInbox, type Inbox } from './use-inbox.js';
import { useSettled } from './use-settled.js';

const CLOCK_MS = 30_000;
const CONNECTION_LABELS = { connecting: 'Connecting', live: 'Live', lost: 'Disconnected' };

interface Props {
  /** The id of the request that the page's address names. */
  linked: string | null;
  signInError?: string;
}

function Placeholder({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <section className="placeholder">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function NoRequests({ inbox, signInError }: { inbox: Inbox; signInError?: string }): ReactNode {
  if (inbox.refusal?.code === 'unauthorized') {
    return (
      <Placeholder title="You are signed out">
        {signInError && <p role="alert">{signInError}</p>}
        <p>
          To sign in, run <code>harness open</code> in a terminal.
        </p>
      </Placeholder>
    );
  }
  if (inbox.refusal) {
    return (
      <Placeholder title="The inbox cannot be shown">
        <p role="alert">{inbox.refusal.message}</p>
      </Placeholder>
    );
  }
  if (inbox.connection === 'lost') return null;
  if (!inbox.approvals) return <Placeholder title="Loading…" />;
  return (
    <Placeholder title="Nothing waits for you">
      <p>When an agent needs your say, its request appears here.</p>
    </Placeholder>
  );
}

export function InboxPage({ linked, signInError }: Props): ReactNode {
  const inbox = useInbox();
  const { approvals = [], connection, refusal } = inbox;
  const { notices, notify, dismiss } = useNotices();
  // A link scrolls the page, and dismissing a notice uncovers the buttons under it.
  const failures = notices.filter(({ failure }) => failure).length;
  const settled = useSettled([linked, failures, ...approvals.map(({ id }) => id)].join());
  const [nowMs, setNowMs] = useState(Date.now);
  const [seenLink, setSeenLink] = useState<string>();
  const linkedId = linked ? approvals.find(({ id }) => id.startsWith(linked))?.id : undefined;
  if (linked && linkedId && seenLink !== linked) setSeenLink(linked);

  useEffect(() => {
    const clock = setInterval(() => setNowMs(Date.now()), CLOCK_MS);
    return () => clearInterval(clock);
  }, []);
  useEffect(() => {
    document.title = `${approvals.length > 0 ? `(${approvals.length}) ` : ''}Inbox · Harness`;
  }, [approvals.length]);

  return (
    <>
      <header className="top-bar">
        <img src="/icon.svg" alt="" width="22" height="22" />
        <strong>Harness</strong>
        {!refusal && (
          <span className={`connection ${connection}`} role="status">
            {CONNECTION_LABELS[connection]}
          </span>
        )}
      </header>
      <main>
        <h1>Inbox {approvals.length > 0 && <span className="count">{approvals.length}</span>}</h1>
        {connection === 'lost' && !refusal && (
          <p className="banner" role="alert">
            The host does not answer. This page keeps trying; <code>harness service status</code> says if it runs.
          </p>
        )}
        {linked && seenLink !== linked && connection === 'live' && (
          <p className="banner">The request in your link no longer waits. It was answered or withdrawn.</p>
        )}
        {approvals.length === 0 && <NoRequests inbox={inbox} signInError={signInError} />}
        {approvals.map((approval) => (
          <ApprovalCard
            key={approval.id}
            approval={approval}
            highlighted={approval.id === linkedId}
            answerable={settled && connection === 'live'}
            nowMs={nowMs}
            notify={notify}
          />
        ))}
      </main>
      <Notices notices={notices} dismiss={dismiss} />
    </>
  );
}
