import { HarnessError, type Arguments, type Output, type Proposal } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { requireProposal, timelineQuery, type ReadTimeline } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import { PAGE_BYTES, pageLength, weightOf, within } from './page-size.js';
import { SessionOperations } from './session.operations.js';

const FILE_LIST_BYTES = 6000;

/** Cuts a proposal's lists to fit a result, and says how many files there are. Flagged files are kept first. */
export function abridge(proposal: Proposal): Proposal {
  const { files, left_out } = proposal;
  const abridged = { ...proposal, left_out: left_out && within(left_out, FILE_LIST_BYTES / 3) };
  if (within(files, FILE_LIST_BYTES).length === files.length) return abridged;
  const flaggedFirst = files.toSorted((a, b) => Number(!a.warning) - Number(!b.warning));
  return { ...abridged, files: within(flaggedFirst, FILE_LIST_BYTES), file_count: files.length };
}

/** Reads whose data has no bound, in pages that have one. */
@Injectable()
export class PageOperations {
  private readonly readTimeline: ReadTimeline;

  constructor(
    private readonly sessions: SessionOperations,
    private readonly store: EventStore,
  ) {
    this.readTimeline = timelineQuery(store.database, 'short');
  }

  async readEvents({ session, after, limit, offset }: Arguments<'read_events'>): Promise<Output<'read_events'>> {
    const { root } = await this.sessions.queries.find(session);
    const rows = await this.readTimeline(root, after, (offset === undefined ? limit : 1) + 1);
    if (offset !== undefined) {
      const [first, second] = rows;
      if (first?.blob === undefined) {
        throw new HarnessError('invalid_input', `offset: event ${after + 1} is not cut. Leave offset out to read it.`);
      }
      const { text, next } = await this.readText(first.blob, offset, PAGE_BYTES);
      const { seq } = first.event;
      const part = { seq, text, next_offset: next };
      return { events: [], part, next_after: next === null ? seq : after, more: next !== null || second !== undefined };
    }
    const events = within(
      rows.slice(0, limit).map(({ event }) => event),
      PAGE_BYTES,
    );
    return { events, next_after: events.at(-1)?.seq ?? after, more: events.length < rows.length };
  }

  async readProposal({ session, cursor }: Arguments<'read_proposal'>): Promise<Output<'read_proposal'>> {
    const [, digest, offset = '0'] = /^(\w+)-(\d{1,9})$/.exec(cursor ?? '') ?? [];
    if (cursor !== undefined && digest === undefined) {
      throw new HarnessError('invalid_input', 'cursor: pass the next_cursor of the page before, or none.');
    }
    const { id, patch: blob, ...whole } = await this.currentProposal(session, digest);
    const proposal = abridge(whole);
    const { text: patch, next } = await this.readText(blob, Number(offset), PAGE_BYTES - weightOf(proposal));
    return { session: id, proposal, patch, next_cursor: next === null ? null : `${proposal.digest}-${next}` };
  }

  /** `id` is the session's, and `patch` a blob's. */
  async currentProposal(session: string, digest?: string): Promise<Proposal & { id: string; patch: string }> {
    const { id } = await this.sessions.queries.find(session);
    const { draft } = await this.sessions.queries.facts(id);
    return { id, ...requireProposal(draft?.proposal, digest) };
  }

  private async readText(blob: string, offset: number, weight: number): Promise<{ text: string; next: number | null }> {
    const { bytes, total_bytes } = await this.store.readBlob(blob, offset, Math.ceil(weight / 2));
    const length = pageLength(bytes, offset + bytes.length < total_bytes, weight);
    return { text: bytes.toString('utf8', 0, length), next: offset + length < total_bytes ? offset + length : null };
  }
}
