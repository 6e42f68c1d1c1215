import { visibleLine } from '@harness/client';
import { visible, type Failure } from '@harness/contracts';
import { useCallback, useState, type ReactNode } from 'react';

const MAX_NOTICES = 20;
const SUCCESS_MS = 4000;

/** How an answer went. It outlives its request, which leaves the list even when an apply fails. */
export interface Notice {
  title: string;
  failure?: Failure;
}

interface Shown {
  notices: Notice[];
  dismiss: (notice: Notice) => void;
}

/** A success goes away by itself, and a failure stays until it is dismissed. */
export function useNotices(): Shown & { notify: (notice: Notice) => void } {
  const [notices, setNotices] = useState<Notice[]>([]);
  const dismiss = useCallback((notice: Notice) => setNotices((all) => all.filter((each) => each !== notice)), []);
  const notify = (notice: Notice): void => {
    setNotices((all) => [...all.filter((each) => each.failure), notice].slice(-MAX_NOTICES));
    if (!notice.failure) setTimeout(() => dismiss(notice), SUCCESS_MS);
  };
  return { notices, notify, dismiss };
}

export function Notices({ notices, dismiss }: Shown): ReactNode {
  return (
    <div className="notices" aria-live="polite">
      {notices.map((notice, at) => (
        <div key={at} className={notice.failure ? 'notice failed' : 'notice'} role={notice.failure && 'alert'}>
          <strong>{visibleLine(notice.title)}</strong>
          {notice.failure && (
            <>
              <p>{visible(notice.failure.message)}</p>
              {notice.failure.paths?.map((path) => (
                <code key={path}>{visibleLine(path)}</code>
              ))}
              <button type="button" onClick={() => dismiss(notice)}>
                Dismiss
              </button>
            </>
          )}
        </div>
      ))}
    </div>
  );
}
