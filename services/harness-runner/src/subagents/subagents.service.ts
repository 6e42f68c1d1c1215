import { posix } from 'node:path';
import { Bus } from '@harness/bus';
import { HarnessError, type ArgsOf, type Delegation, type FileChange, type Workspace } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { KeyedMutex, sha256 } from '@harness/platform';
import { requireProposal, SessionQueries, sessionRows } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { DraftsService } from '../proposals/drafts.service.js';
import { ProposalsService } from '../proposals/proposals.service.js';
import type { CallContext } from '../tools/host-tool.js';
import type { AgentResult } from './agent-result.js';

const PATIENCE_MS = 600_000;
const MAX_PATCH_BYTES = 4 * 2 ** 20;

/** A run's sub-agents. They are sessions, whose drafts are on this runner beside their parent's. */
@Injectable()
export class SubagentsService {
  private readonly queries: SessionQueries;
  /** A parent's children start in the order of its calls, and none is copied only to be refused for want of room. */
  private readonly byParent = new KeyedMutex();

  constructor(
    private readonly bus: Bus,
    private readonly store: EventStore,
    private readonly drafts: DraftsService,
    private readonly proposals: ProposalsService,
  ) {
    this.queries = new SessionQueries(store.database, (approval) => approval);
  }

  /** The call's key names the child, so the same call made again finds it. */
  delegate(delegation: Delegation, workspace: Workspace, call: CallContext): Promise<string> {
    const { run, turn, signal } = call;
    const parent = run.session;
    const child = sha256(`${parent} ${call.idempotency_key}`).slice(0, 16);
    return this.byParent.run(parent, async () => {
      if (await this.parentOf(child)) return child;
      const request = { parent, turn, delegation };
      const chosen = await this.bus.query('session.check_child', request, PATIENCE_MS, signal);
      await this.drafts.files.branch(child, parent, workspace);
      const args = { ...request, child, chosen: { ...chosen, runner: this.drafts.runner } };
      await this.bus.query('session.start_child', args, PATIENCE_MS, signal).catch(async (error: unknown) => {
        // Without an answer, the child may have started all the same.
        if (error instanceof HarnessError && error.code !== 'unavailable') await this.drafts.files.discard(child);
        throw error;
      });
      return child;
    });
  }

  async wait(children: string[], { run, signal, waitFor }: CallContext): Promise<AgentResult[]> {
    await this.requireOwn(run.session, children);
    await waitFor(children, signal);
    return Promise.all(children.map((child) => this.resultOf(child)));
  }

  async direct(child: string, order: ArgsOf<'session.direct_child'>['order'], call: CallContext): Promise<null> {
    const { run, turn, idempotency_key: key, signal } = call;
    await this.requireOwn(run.session, [child]);
    await this.bus.query('session.direct_child', { parent: run.session, turn, key, child, order }, PATIENCE_MS, signal);
    return null;
  }

  async patch(child: string, digest: string): Promise<string> {
    const { patch } = requireProposal((await this.queries.facts(child)).draft?.proposal, digest);
    const { bytes, total_bytes } = await this.store.readBlob(patch, 0, MAX_PATCH_BYTES);
    if (total_bytes <= MAX_PATCH_BYTES) return bytes.toString();
    const cause = `The patch has ${total_bytes} bytes, and at most ${MAX_PATCH_BYTES} can be read.`;
    throw new HarnessError('too_large', `${cause} Merge it, and read the files.`);
  }

  /** What the policy is shown. Having no proposal is not yet an error: a merge that is made again finds none. */
  async proposalOf(parent: string, child: string): Promise<{ digest: string; paths: string[] }> {
    await this.requireOwn(parent, [child]);
    const { digest = 'none', files = [] } = (await this.queries.facts(child)).draft?.proposal ?? {};
    const top = files.length > 0 ? await this.drafts.files.mergesAt(child) : '';
    return { digest, paths: files.map(({ path }) => posix.join(top, path)) };
  }

  /** Merges only the proposal that the policy has seen. */
  async merge(child: string, digest: string, { run, idempotency_key }: CallContext): Promise<FileChange[]> {
    const request = { id: `call ${run.session} ${idempotency_key}`, digest: child };
    return (await this.proposals.write('merge', { args: { session: child, digest }, request })).proposal.files;
  }

  private async resultOf(child: string): Promise<AgentResult> {
    const { session, agent, status, answer, error, note, spend, proposal } = await this.queries.view(child, 0);
    return { session, agent, status, answer, error, note, spend, proposal };
  }

  private async requireOwn(parent: string, children: string[]): Promise<void> {
    for (const child of new Set(children)) {
      if ((await this.parentOf(child)) === parent) continue;
      throw new HarnessError('not_found', `"${child}" is not one of your sub-agents. Pass what delegate returned.`);
    }
  }

  private async parentOf(session: string): Promise<string | null | undefined> {
    const { database } = this.store;
    const [row] = await database
      .select({ id: sessionRows.parent })
      .from(sessionRows)
      .where(eq(sessionRows.id, session));
    return row?.id;
  }
}
