import { EventEmitter, once } from 'node:events';
import { HarnessError, reaction, type ArgsOf, type BudgetOperation } from '@harness/contracts';
import { Dispatcher, EventStore, Lease, watchLeases, type Work } from '@harness/event-store';
import type { Quote } from '@harness/model-wire';
import { newId, type Log, type Settings } from '@harness/platform';
import { holdRows } from '@harness/read-models';
import { fence, runs, turnInFlight, type Run } from '@harness/runs';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Refusal } from '../proxy/refusal.js';
import { accounts, NANOS_PER_USD } from './account.decider.js';
import { calls, type CallCommand } from './call.decider.js';
import { fit, type Fit, type Level } from './fit.js';
import { allowance, type Allowance } from './run-bounds.js';
import { sessionBudgets } from './session-budgets.js';

/** Every request touches the day's account, so all of them take turns under one key. */
const LEDGER = 'ledger';
/** How soon a waiting request sees money that another replica has freed. */
const RECHECK_MS = 500;

export interface Claim {
  run: string;
  epoch: number;
}

export interface Wish {
  quote: Quote;
  input_tokens: number;
  dropped_tools: string[];
}

export type Reserved = { call: string; max_output_tokens: number } | { shortfall: BudgetOperation };

/** Only a turn may spend: not an older epoch, and not a program that an idle agent left running. */
export function requireSpender(run: Run | undefined, epoch: number): asserts run is Run {
  fence(run, epoch);
  if (!turnInFlight(run) || run.turn?.cancelled || run.stop) {
    throw new HarnessError('wrong_state', 'The model can be reached only during a turn.');
  }
}

@Injectable()
export class LedgerService implements OnApplicationShutdown {
  private readonly freed = new EventEmitter().setMaxListeners(0);
  private readonly lease: Lease;
  private readonly stopWatching: () => void;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly store: EventStore,
    @InjectSettings() private readonly settings: Settings,
    @InjectLog() log: Log,
  ) {
    const { database } = store;
    const lease_ms = settings.runs.lease_seconds * 1000;
    this.lease = new Lease(database, lease_ms, log);
    this.stopWatching = watchLeases({
      database,
      lease_ms,
      log,
      held: () => database.select().from(holdRows),
      expire: ({ id }) => this.record(id, { type: 'estimate', output_seen: 0 }),
    });
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopWatching();
    await this.lease.release();
  }

  /** Holds the request's worst case in every account above it, waiting while only other holds are in the way. */
  async reserve(claim: Claim, wish: Wish, signal: AbortSignal): Promise<Reserved> {
    const call = newId();
    for (;;) {
      signal.throwIfAborted();
      const result = await this.dispatcher.run(LEDGER, (work) => this.tryToReserve(work, call, claim, wish));
      if (result.kind === 'fits') return { call, max_output_tokens: result.max_output_tokens };
      if (result.kind === 'short') return result;
      if (result.kind === 'bound') throw new Refusal({ failure: result.failure, final: true });
      await once(this.freed, 'freed', { signal: AbortSignal.timeout(RECHECK_MS) }).catch(() => {});
    }
  }

  /** A call is charged once, however often it is settled. */
  async record(id: string, command: CallCommand): Promise<void> {
    await this.dispatcher.run(LEDGER, async (work) => {
      const { state, events } = await work.decide(calls, id, command);
      const charge = events.find((event) => event.type === 'call.settled')?.data;
      if (!charge || !state) return;
      for (const account of state.accounts) {
        await work.decide(accounts, account, { type: 'account.charged', data: { call: id, ...charge } });
      }
    });
    this.freed.emit('freed');
  }

  raise({ account, limit, ...settlement }: ArgsOf<'budget.raise'>): Promise<void> {
    const { approval, decision } = settlement;
    const increase = decision.increase ?? 0;
    const data =
      limit === 'max_cost_usd'
        ? { approval, nanos: Math.round(increase * NANOS_PER_USD), calls: 0 }
        : { approval, nanos: 0, calls: Math.ceil(increase) };
    return this.dispatcher.run(LEDGER, async (work) => {
      await work.decide(accounts, account, { type: 'account.raised', data });
      work.send(reaction('session.settle_approval', settlement));
    });
  }

  private async tryToReserve(
    work: Work,
    call: string,
    claim: Claim,
    { quote, ...wish }: Wish,
  ): Promise<Fit | Allowance> {
    const run = await work.recall(runs, claim.run);
    requireSpender(run, claim.epoch);
    const own = `run-${run.run}`;
    const allowed = allowance(await work.read(accounts, own), run.bounds, quote);
    if (allowed.kind !== 'allowed') return allowed;

    const day = {
      id: `day-${new Date(work.now_ms).toISOString().slice(0, 10)}`,
      budget: { max_cost_usd: this.settings.budget.day_usd },
    };
    const levels: Level[] = [];
    for (const level of [...(await sessionBudgets(this.store.database, run)), day]) {
      levels.push({ ...level, account: await work.read(accounts, level.id) });
    }
    const result = fit(levels, allowed.quote);
    if (result.kind !== 'fits') return result;

    const { root, lane, model } = run.spec;
    const { input_nanos, output_token_nanos } = quote;
    const reservation = {
      run: run.run,
      root,
      lane,
      model,
      accounts: [own, ...levels.map(({ id }) => id)],
      holder: this.lease.holder,
      ...wish,
      input_nanos,
      output_token_nanos,
      max_output_tokens: result.max_output_tokens,
    };
    await work.decide(calls, call, { type: 'reserve', reservation });
    const data = { call, nanos: result.nanos, output_tokens: result.max_output_tokens };
    for (const id of reservation.accounts) await work.decide(accounts, id, { type: 'account.held', data });
    return result;
  }
}
