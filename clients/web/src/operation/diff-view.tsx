import type { DiffBlock } from '@harness/client';
import { memo, type ReactNode } from 'react';

export const DiffView = memo(function DiffView({ blocks }: { blocks: DiffBlock[] }): ReactNode {
  return (
    <pre className="diff" tabIndex={0}>
      {blocks.map(({ kind, text }, at) => (
        <span key={at} className={kind}>
          {`${text}\n`}
        </span>
      ))}
    </pre>
  );
});
