import { row, type Aggregate, type EventsOf } from '@harness/event-store';
import { accountRows } from '@harness/read-models';

/** The ledger counts whole nano-dollars, so that its sums are exact. */
export const NANOS_PER_USD = 1e9;

export interface Charge {
  nanos: number;
  input_tokens: number;
  output_tokens: number;
  estimated: boolean;
}

export interface Hold {
  nanos: number;
  output_tokens: number;
}

export interface Account {
  spent: Charge;
  /** The worst case of each request that is under way, by call. */
  holds: Record<string, Hold>;
  calls: number;
  /** What approvals have added to its limits. */
  raised: { approvals: string[]; nanos: number; calls: number };
}

export type AccountEvent = EventsOf<{
  'account.held': Hold & { call: string };
  'account.charged': Charge & { call: string };
  'account.raised': { approval: string; nanos: number; calls: number };
}>;

/** Whether a hold fits is decided for the whole tree at once, by `fit`. An account only refuses to count twice. */
function decide(event: AccountEvent, { holds, raised }: Account): AccountEvent[] {
  switch (event.type) {
    case 'account.held':
      return event.data.call in holds ? [] : [event];
    case 'account.charged':
      return event.data.call in holds ? [event] : [];
    case 'account.raised':
      return raised.approvals.includes(event.data.approval) ? [] : [event];
  }
}

function evolve(account: Account, { type, data }: AccountEvent): Account {
  const { spent, raised } = account;
  switch (type) {
    case 'account.held': {
      const { call, ...hold } = data;
      return { ...account, holds: { ...account.holds, [call]: hold }, calls: account.calls + 1 };
    }
    case 'account.charged': {
      const { [data.call]: _released, ...holds } = account.holds;
      const total = {
        nanos: spent.nanos + data.nanos,
        input_tokens: spent.input_tokens + data.input_tokens,
        output_tokens: spent.output_tokens + data.output_tokens,
        estimated: spent.estimated || data.estimated,
      };
      return { ...account, holds, spent: total };
    }
    case 'account.raised': {
      const approvals = [...raised.approvals, data.approval];
      return { ...account, raised: { approvals, nanos: raised.nanos + data.nanos, calls: raised.calls + data.calls } };
    }
  }
}

export const accounts: Aggregate<Account, AccountEvent, AccountEvent> = {
  name: 'account',
  long: true,
  initial: {
    spent: { nanos: 0, input_tokens: 0, output_tokens: 0, estimated: false },
    holds: {},
    calls: 0,
    raised: { approvals: [], nanos: 0, calls: 0 },
  },
  decide,
  evolve,
  project: ({ spent: { nanos, ...tokens }, calls, raised }, id) => [
    row(accountRows, id, {
      doc: {
        spend: { cost_usd: nanos / NANOS_PER_USD, model_calls: calls, ...tokens },
        raised_usd: raised.nanos / NANOS_PER_USD,
      },
    }),
  ],
};
