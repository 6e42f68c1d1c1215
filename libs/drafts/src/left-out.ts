import type { LeftOut } from '@harness/contracts';
import { type BytePath, shown } from './byte-path.js';

const MAX_NAMED = 100;
export const MAX_CHANGED_FILE_MEGABYTES = 100;

/** In the order of listing: what a user would least expect to be missing comes first. */
const REASONS = {
  unstable: 'It was still being written.',
  too_large: `It is over ${MAX_CHANGED_FILE_MEGABYTES} MB.`,
  unreadable: 'It cannot be read.',
  too_deep: 'Its path is too long.',
  credential: 'It may hold credentials, and is not committed.',
  credential_edit: 'It may hold credentials, so the draft has its committed version.',
  special: 'It is not a file, a link or a directory.',
  nested_git: "It is a nested repository's git data. The files beside it are carried.",
  private: "It holds Harness Host's own data.",
  ignored: 'It is ignored.',
};

export interface Omission {
  /** A directory's ends in a slash. */
  path: BytePath;
  reason: keyof typeof REASONS;
}

/** The bounded list for a person to read. */
export function describeOmissions(omissions: Omission[]): LeftOut[] {
  const all = Object.keys(REASONS).flatMap((key) => omissions.filter(({ reason }) => reason === key));
  const named = all.slice(0, MAX_NAMED).map(({ path, reason }) => ({ path: shown(path), reason: REASONS[reason] }));
  if (all.length > MAX_NAMED) named.push({ path: '…', reason: `${all.length - MAX_NAMED} more are left out.` });
  return named;
}
