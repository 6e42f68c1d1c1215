import { HarnessError, type Approval, type ArgsOf, type Output } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { approvalRows, findByPrefix } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import { desc, not } from 'drizzle-orm';
import { ChangesService, INBOX } from './changes.js';
import { CommandsService, type Call } from './commands.service.js';

const MAX_PENDING = 500;
const MAX_PAST = 100;
const APPLY_WAIT_MS = 30_000;

@Injectable()
export class ApprovalOperations {
  constructor(
    private readonly commands: CommandsService,
    private readonly changes: ChangesService,
    private readonly store: EventStore,
  ) {}

  /** What waits, oldest first; then, if asked for, the latest that no longer do. */
  async list(all: boolean): Promise<Output<'list_approvals'>> {
    const { database } = this.store;
    const { doc, pending, requested_ms } = approvalRows;
    const waiting = database
      .select({ doc })
      .from(approvalRows)
      .where(pending.getSQL())
      .orderBy(requested_ms)
      .limit(MAX_PENDING);
    const past = database
      .select({ doc })
      .from(approvalRows)
      .where(not(pending))
      .orderBy(desc(requested_ms))
      .limit(MAX_PAST);
    return { approvals: [...(await waiting), ...(all ? await past : [])].map((found) => found.doc) };
  }

  /** An approved apply is followed to its end, so that the user hears of a conflict. */
  async decide(verdict: Omit<ArgsOf<'approval.decide'>, 'session'>, call: Call): Promise<Approval> {
    const { id, session, kind } = await this.find(verdict.approval);
    await this.commands.send('approval.decide', { ...verdict, approval: id, session }, call);
    if (kind === 'apply' && verdict.approved) {
      await this.changes.until(
        INBOX,
        APPLY_WAIT_MS,
        async () => (await this.find(id)).result !== undefined,
        call.signal,
      );
    }
    const decided = await this.find(id);
    if (decided.result?.error) throw HarnessError.from(decided.result.error);
    return decided;
  }

  private async find(prefix: string): Promise<Approval> {
    const found = await findByPrefix(this.store.database, approvalRows, prefix);
    if (found) return found.doc;
    throw new HarnessError('not_found', `There is no approval "${prefix}". List them with "harness inbox list".`);
  }
}
