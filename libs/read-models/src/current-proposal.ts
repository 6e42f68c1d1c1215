import { HarnessError } from '@harness/contracts';

/** The session's proposal, checked to be the one that the caller has read if they name a digest. */
export function requireProposal<Current extends { digest: string }>(
  current: Current | undefined,
  digest?: string,
): Current {
  if (current === undefined) {
    const cause = 'The session has no proposal: its turns so far changed no file, or the changes were applied.';
    throw new HarnessError('no_proposal', cause);
  }
  if (digest !== undefined && digest !== current.digest) {
    throw new HarnessError('digest_mismatch', 'The proposal has another digest now. Read it again.');
  }
  return current;
}

/** Throws for a session that has a parent: its changes reach the user's folder only as part of that one's proposal. */
export function requireOwnFolder(parent: string | undefined): void {
  if (parent === undefined) return;
  const cause = "A sub-agent's changes go only into its parent's draft.";
  throw new HarnessError('wrong_state', `${cause} Have session ${parent} merge them, and apply its proposal.`);
}
