import { diffBlocks, type DiffBlock } from '@harness/client';
import { messageOf, visible } from '@harness/contracts';
import { useCallback, useEffect, useState, type ReactNode } from 'react';
import { client } from '../client.js';
import { DiffView } from './diff-view.js';

interface Props {
  session: string;
  digest: string;
  onShown: (shown: true) => void;
}

export function PatchView({ session, digest, onShown }: Props): ReactNode {
  const [patch, setPatch] = useState<{ blocks?: DiffBlock[]; error?: string }>({});
  const load = useCallback(() => {
    setPatch({});
    client.downloadPatch({ session, digest }).then(
      (bytes) => {
        setPatch({ blocks: diffBlocks(new TextDecoder().decode(bytes)) });
        onShown(true);
      },
      (error: unknown) => setPatch({ error: messageOf(error) }),
    );
  }, [session, digest, onShown]);
  useEffect(load, [load]);

  return (
    <dl className="operation">
      <div className="part-diff">
        <dt>Patch</dt>
        <dd>
          {patch.blocks && <DiffView blocks={patch.blocks} />}
          {patch.error !== undefined && (
            <p className="banner" role="alert">
              {visible(patch.error)}{' '}
              <button type="button" onClick={load}>
                Try again
              </button>
            </p>
          )}
          {!patch.blocks && patch.error === undefined && <p>Loading the patch…</p>}
        </dd>
      </div>
    </dl>
  );
}
