import { failureOf, type Approval, type Failure } from '@harness/contracts';
import { useEffect, useState } from 'react';
import { client } from '../client.js';

export interface Inbox {
  /** Undefined until the first list arrives. */
  approvals?: Approval[];
  connection: 'connecting' | 'live' | 'lost';
  /** Why the host refuses to show the inbox. */
  refusal?: Failure;
}

export function useInbox(): Inbox {
  const [inbox, setInbox] = useState<Inbox>({ connection: 'connecting' });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    const unmounted = new AbortController();
    const { signal } = unmounted;
    client
      .watchInbox({
        signal,
        maxOutageMs: Infinity,
        onFrame: ({ approvals }) => setInbox({ approvals, connection: 'live' }),
        onConnection: (connected) => connected || setInbox(({ approvals }) => ({ approvals, connection: 'lost' })),
      })
      .catch((error: unknown) => {
        setInbox({ connection: 'lost', refusal: failureOf(error) });
        // `harness open` signs in from a new tab, and the user may then come back to this one.
        addEventListener('focus', () => setAttempt(attempt + 1), { signal });
      });
    return () => unmounted.abort();
  }, [attempt]);

  return inbox;
}
