import {
  HarnessError,
  reaction,
  type Failure,
  type LeftOut,
  type Proposal,
  type RequestKey,
  type StoryEvents,
} from '@harness/contracts';
import { row, type Aggregate, type EventsOf } from '@harness/event-store';
import { draftRows, requireOwnFolder, requireProposal } from '@harness/read-models';

/** The difference between two trees. `patch` is a blob's id. */
export type Change = Omit<StoryEvents['proposal.made'], 'left_out'> & { from: string; to: string; patch: string };

/** An apply or a revert, recorded before the folder is touched. It holds all that finishing it after a crash takes. */
export interface Write {
  operation: string;
  /** A sub-agent's proposal is merged into its parent's draft, and can go nowhere else. */
  kind: 'apply' | 'revert' | 'merge';
  request?: RequestKey;
}

interface Origin {
  session: string;
  root: string;
  lane: string;
  runner: string;
  folder?: string;
  parent?: string;
  baseline: string;
}

export interface Draft extends Origin {
  /** The tree of its last capture. */
  head: string;
  partial: boolean;
  left_out: LeftOut[];
  proposal?: Change & { rejected: boolean };
  /** Newest last. */
  applied: (Change & { operation: string })[];
  writing?: Write & { change: Change };
}

export type DraftCommand =
  | ({ type: 'create'; not_copied: LeftOut[] } & Origin)
  /** `change` is from the baseline to `head`. */
  | { type: 'capture'; head: string; partial: boolean; left_out: LeftOut[]; change?: Change }
  | { type: 'reject'; digest?: string }
  | ({ type: 'begin'; digest?: string } & Write)
  /** After a revert, `change` is from the baseline as it was to the head. */
  | { type: 'finish'; change?: Change }
  | { type: 'abort'; error?: Failure };

export type DraftEvent = EventsOf<
  Pick<StoryEvents, 'proposal.applied' | 'proposal.rejected' | 'proposal.reverted'> & {
    'draft.created': Origin & { not_copied: LeftOut[] };
    'draft.captured': { head: string; partial: boolean; left_out: LeftOut[] };
    'proposal.made': Change & { left_out: LeftOut[] };
    'proposal.cleared': object;
    'proposal.write_begun': Write & { digest: string };
    'proposal.write_aborted': { error?: Failure };
  }
>;

function propose(current: Draft['proposal'], change: Change | undefined, left_out: LeftOut[]): DraftEvent[] {
  if (!change) return current ? [{ type: 'proposal.cleared', data: {} }] : [];
  const same = current?.digest === change.digest && current.partial === change.partial;
  return same ? [] : [{ type: 'proposal.made', data: { ...change, left_out } }];
}

function chooseChange({ folder, parent, proposal, applied }: Draft, kind: Write['kind'], digest?: string): Change {
  if (kind === 'merge') {
    if (proposal?.rejected) throw new HarnessError('wrong_state', 'The user rejected this proposal. Go on without it.');
    return requireProposal(proposal, digest);
  }
  requireOwnFolder(parent);
  if (kind === 'revert') {
    if (applied.length === 0) throw new HarnessError('wrong_state', 'This session has applied nothing to revert.');
    return requireProposal(applied.at(-1), digest);
  }
  const change = requireProposal(proposal, digest);
  if (folder === undefined) {
    throw new HarnessError('wrong_state', 'The session has no folder. Save its patch with "harness proposal show".');
  }
  if (change.rejected && digest === undefined) {
    throw new HarnessError(
      'wrong_state',
      `This proposal was rejected. To apply it anyway, add --digest ${change.digest}.`,
    );
  }
  return change;
}

function decide(command: DraftCommand, draft: Draft | undefined): DraftEvent[] {
  if (command.type === 'create') {
    const { type: _type, ...data } = command;
    return draft ? [] : [{ type: 'draft.created', data }];
  }
  if (!draft) throw new HarnessError('no_proposal', 'The session has no draft yet, so it has no proposal.');
  const { writing } = draft;
  switch (command.type) {
    case 'capture': {
      const { head, partial, left_out, change } = command;
      const same =
        head === draft.head && partial === draft.partial && JSON.stringify(left_out) === JSON.stringify(draft.left_out);
      const captured: DraftEvent[] = same ? [] : [{ type: 'draft.captured', data: { head, partial, left_out } }];
      return [...captured, ...propose(draft.proposal, change, left_out)];
    }
    case 'reject': {
      const { digest, rejected } = requireProposal(draft.proposal, command.digest);
      return rejected ? [] : [{ type: 'proposal.rejected', data: { digest } }];
    }
    case 'begin': {
      const { type: _type, digest, ...write } = command;
      return [
        { type: 'proposal.write_begun', data: { ...write, digest: chooseChange(draft, write.kind, digest).digest } },
      ];
    }
    case 'finish': {
      if (!writing) return [];
      const data = { digest: writing.change.digest };
      if (writing.kind !== 'revert') return [{ type: 'proposal.applied', data }];
      return [{ type: 'proposal.reverted', data }, ...propose(undefined, command.change, draft.left_out)];
    }
    case 'abort':
      return writing ? [{ type: 'proposal.write_aborted', data: { error: command.error } }] : [];
  }
}

function evolve(draft: Draft | undefined, { type, data }: DraftEvent): Draft | undefined {
  if (type === 'draft.created') {
    const { not_copied: _named, ...origin } = data;
    return { ...origin, head: origin.baseline, partial: false, left_out: [], applied: [] };
  }
  if (!draft) return undefined;
  const { proposal, applied, writing } = draft;
  const rest = { ...draft, proposal: undefined, writing: undefined };
  switch (type) {
    case 'draft.captured':
      return { ...draft, ...data };
    case 'proposal.made':
      return { ...draft, proposal: { ...data, rejected: false } };
    case 'proposal.cleared':
      return rest;
    case 'proposal.rejected':
      return { ...draft, proposal: proposal && { ...proposal, rejected: true } };
    case 'proposal.write_begun':
      return { ...draft, writing: { ...data, change: chooseChange(draft, data.kind, data.digest) } };
    case 'proposal.applied':
      return (
        writing && {
          ...rest,
          baseline: writing.change.to,
          applied: [...applied, { ...writing.change, operation: writing.operation }],
        }
      );
    case 'proposal.reverted':
      return writing && { ...rest, baseline: writing.change.from, applied: applied.slice(0, -1) };
    case 'proposal.write_aborted':
      return { ...draft, writing: undefined };
  }
}

/** A proposal as callers see it. */
export function present({ digest, partial, files }: Change, status: Proposal['status'], left_out: LeftOut[]): Proposal {
  return { digest, partial, status, files, left_out: left_out.length > 0 ? left_out : undefined };
}

export const drafts: Aggregate<Draft | undefined, DraftCommand, DraftEvent> = {
  name: 'draft',
  initial: undefined,
  decide,
  evolve,
  react: (draft, { type }) =>
    draft && type.startsWith('proposal.') && !type.startsWith('proposal.write_')
      ? [reaction('approval.follow_proposal', { session: draft.session })]
      : [],
  project(draft, id) {
    if (!draft) return [];
    const { runner, writing, proposal, left_out, applied } = draft;
    const current = proposal && {
      ...present(proposal, proposal.rejected ? 'rejected' : 'open', left_out),
      patch: proposal.patch,
    };
    const doc = { proposal: current, last_applied: applied.at(-1)?.digest, left_out };
    return [row(draftRows, id, { runner, writing: writing !== undefined, doc })];
  },
  place: (draft) => draft,
};
