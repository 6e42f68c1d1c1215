import { operationParts, visibleLine, type OperationPart } from '@harness/client';
import type { Operation } from '@harness/contracts';
import { useState, type ReactNode } from 'react';
import { DiffView } from './diff-view.js';
import './operation.css';

function PartBody({ part }: { part: OperationPart }): ReactNode {
  switch (part.kind) {
    case 'fact':
      return part.text;
    case 'code':
      return <pre>{part.text}</pre>;
    case 'diff':
      return <DiffView blocks={part.blocks} />;
    case 'files':
      return (
        <ul className="files">
          {part.files.map(({ path, change, warning }) => (
            <li key={path}>
              <span className={`change ${change}`}>{change}</span>
              <code>{visibleLine(path)}</code>
              {warning && <span className="warning">Warning: {visibleLine(warning)}</span>}
            </li>
          ))}
        </ul>
      );
  }
}

/** A request's operation never changes, so it is laid out once. */
export function OperationView({ operation }: { operation: Operation }): ReactNode {
  const [parts] = useState(() => operationParts(operation));
  return (
    <dl className="operation">
      {parts.map((part, at) => (
        <div key={at} className={`part-${part.kind}`}>
          <dt>{part.label}</dt>
          <dd>
            <PartBody part={part} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
