import { HarnessError, type ArgsOf, type Arguments, type Output, type Session } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import type { Settings } from '@harness/platform';
import {
  draftRows,
  findByPrefix,
  requireProposal,
  runRows,
  SessionQueries,
  statusOf,
  type SessionFacts,
} from '@harness/read-models';
import { InjectSettings } from '@harness/service';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { hostUrl } from '../address.js';
import { ChangesService } from './changes.js';
import { CommandsService, type Call } from './commands.service.js';

const DEFAULT_LINES = 20;
/** How long a cancel, a stop or a reconcile waits to see its effect before it answers. */
const EFFECT_MS = 15_000;

interface Found {
  id: string;
  root: string;
}

@Injectable()
export class SessionOperations {
  readonly queries: SessionQueries;

  constructor(
    private readonly commands: CommandsService,
    private readonly changes: ChangesService,
    private readonly store: EventStore,
    @InjectSettings() settings: Settings,
  ) {
    this.queries = new SessionQueries(store.database, (id) => `${hostUrl(settings)}/#approval=${id}`);
  }

  async start(args: ArgsOf<'session.start'>, call: Call, wait_seconds = 0): Promise<Session> {
    const { session, turn } = await this.commands.send('session.start', args, call);
    return { ...(await this.whenAtRest({ id: session, root: session }, wait_seconds, DEFAULT_LINES, call)), turn };
  }

  async get({ session, wait_seconds, lines }: Arguments<'get_session'>, call: Call): Promise<Session> {
    return this.whenAtRest(await this.queries.find(session), wait_seconds, lines, call);
  }

  async send({ session, text, interrupt }: Arguments<'send_message'>, call: Call): Promise<Session> {
    const { id } = await this.queries.find(session);
    const { turn } = await this.commands.send('session.send', { session: id, text, interrupt }, call);
    return { ...(await this.queries.view(id, DEFAULT_LINES)), turn };
  }

  async cancel({ session }: Arguments<'cancel_turn'>, call: Call): Promise<Session> {
    const found = await this.queries.find(session);
    const { turn } = await this.commands.send('session.cancel', { session: found.id }, call);
    return this.afterEffect(found, call, (facts) => turn === undefined || facts.session.turn !== turn);
  }

  async stop({ session }: Arguments<'stop_session'>, call: Call): Promise<Session> {
    const found = await this.queries.find(session);
    await this.commands.send('session.stop', { session: found.id }, call);
    return this.afterEffect(found, call, (facts) => facts.session.stop !== 'stopping');
  }

  async reconcile({ session, run_id, abandon }: Arguments<'reconcile'>, call: Call): Promise<Session> {
    const found = await this.queries.find(session);
    const run = (await findByPrefix(this.store.database, runRows, run_id))?.id ?? run_id;
    await this.commands.send('session.reconcile', { session: found.id, run, abandon }, call);
    const settled = (facts: SessionFacts): boolean => facts.session.run !== run || facts.run?.phase === 'ended';
    if (await this.until(found, EFFECT_MS, call, settled)) return this.queries.view(found.id, DEFAULT_LINES);
    const next = 'Start its runner again. If that machine is gone for good, repeat this with --abandon.';
    throw new HarnessError('unavailable', `No runner has confirmed that the sandbox is gone. ${next}`);
  }

  async requestApply({ session, digest }: Arguments<'request_apply'>, call: Call): Promise<Session> {
    const { id } = await this.queries.find(session);
    await this.commands.send('approval.request_apply', { session: id, digest }, call);
    return this.queries.view(id, DEFAULT_LINES);
  }

  /** Goes to the runner that holds the draft. */
  async settleProposal(
    name: 'runner.apply' | 'runner.reject' | 'runner.revert',
    { session, digest }: Arguments<'apply_proposal'>,
    call: Call,
  ): Promise<Output<'apply_proposal'>> {
    const { id } = await this.queries.find(session);
    const [draft] = await this.store.database
      .select({ runner: draftRows.runner })
      .from(draftRows)
      .where(eq(draftRows.id, id));
    return draft
      ? this.commands.send(name, { session: id, digest }, call, draft.runner)
      : requireProposal<never>(undefined);
  }

  private async whenAtRest(found: Found, wait_seconds: number, lines: number, call: Call): Promise<Session> {
    const atRest = (facts: SessionFacts): boolean => !['queued', 'running'].includes(statusOf(facts));
    if (wait_seconds > 0) await this.until(found, wait_seconds * 1000, call, atRest);
    return this.queries.view(found.id, lines);
  }

  private async afterEffect(found: Found, call: Call, done: (facts: SessionFacts) => boolean): Promise<Session> {
    await this.until(found, EFFECT_MS, call, done);
    return this.queries.view(found.id, DEFAULT_LINES);
  }

  private until(
    { id, root }: Found,
    wait_ms: number,
    call: Call,
    holds: (facts: SessionFacts) => boolean,
  ): Promise<boolean> {
    return this.changes.until(root, wait_ms, async () => holds(await this.queries.facts(id)), call.signal);
  }
}
