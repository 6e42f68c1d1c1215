import type { AskPolicy, BudgetOperation, Decision } from './approvals.js';
import { HarnessError, type Failure } from './errors.js';
import type { ToolKind } from './items.js';
import type { Arguments, Delegation, Output } from './operations.js';
import type { PersonalSource } from './personal.js';
import type { Caller, Provider } from './values.js';

interface Exchange<Args, Result = void> {
  args: Args;
  result: Result;
}

interface Settlement {
  session: string;
  run: string;
  approval: string;
  decision: Decision;
}

/** From a parent's runner. It is refused once that turn is over. */
interface ParentTurn {
  parent: string;
  turn: string;
}

type ChildRequest = ParentTurn & { delegation: Delegation };

type ProposalCommand = Exchange<{ session: string; digest?: string; approval?: string }, Output<'apply_proposal'>>;

/**
 * What services ask of each other over JetStream. A name starts with the service that handles it. A command may
 * arrive late, twice or out of order, so one from a caller has a receipt, and one from a service is idempotent.
 */
export interface Commands {
  'session.start': Exchange<
    Omit<Arguments<'start_session'>, 'request_id'> & { exec?: boolean },
    { session: string; turn: string }
  >;
  'session.send': Exchange<{ session: string; text: string; interrupt: boolean }, { session: string; turn: string }>;
  'session.cancel': Exchange<{ session: string }, { turn?: string }>;
  'session.stop': Exchange<{ session: string }>;
  'session.reconcile': Exchange<{ session: string; run: string; abandon: boolean }>;
  /** Its run changed. */
  'session.follow': Exchange<{ session: string }>;
  'session.settle_approval': Exchange<Settlement>;
  'session.expire_idle': Exchange<{ session: string; after_turn: string }>;

  /** A run opened or closed this question. */
  'approval.follow_question': Exchange<{ session: string; run: string; approval: string }>;
  /** The session's proposal changed, so a request to apply the last one may be void. */
  'approval.follow_proposal': Exchange<{ session: string }>;
  'approval.request_apply': Exchange<{ session: string; digest: string }, { approval: string }>;
  'approval.decide': Exchange<{
    session: string;
    approval: string;
    approved: boolean;
    digest?: string;
    reason?: string;
    amount?: number;
  }>;
  'approval.report': Exchange<{ session: string; approval: string; error?: Failure }>;

  'budget.raise': Exchange<Settlement & Pick<BudgetOperation, 'account' | 'limit'>>;

  /** The run has something for its runner to do. */
  'runner.attend': Exchange<{ run: string }>;
  'runner.apply': ProposalCommand;
  'runner.reject': ProposalCommand;
  'runner.revert': ProposalCommand;
  'runner.forget': Exchange<{ name: string; folder: string }, Output<'forget_library_entry'>>;
  /** The blob holds the JSON of a list of `PersonalFile`s. With none, the source is forgotten. */
  'runner.import': Exchange<{ source: PersonalSource; blob?: string }>;
}

/**
 * What services ask of each other over core NATS, which stores nothing: reads, whatever holds a secret, and
 * idempotent writes whose caller waits for the answer and asks again itself.
 */
export interface Queries {
  'runner.check_task': Exchange<
    { folder?: string; agent: string; profile: string; model?: string },
    { folder?: string; model: string }
  >;
  'runner.readiness': Exchange<object, Output<'get_readiness'>>;
  /** An OpenAPI document that was given as text is in the blob. */
  'runner.add_connector': Exchange<
    Omit<Arguments<'add_connector'>, 'request_id'> & { document_blob?: string; request: RequestKey },
    Output<'add_connector'>
  >;
  'runner.remove_connector': Exchange<{ name: string; request: RequestKey }, Output<'remove_connector'>>;
  'runner.search_connectors': Exchange<{ query: string }, Output<'search_connectors'>>;
  'runner.list_connectors': Exchange<object, Output<'list_connectors'>>;
  'approval.rules': Exchange<
    { profile: string; unattended: boolean; ask?: AskPolicy },
    { ask: AskPolicy; unattended: boolean; tools: ToolKind[]; host_files: boolean }
  >;
  'budget.check_model': Exchange<{ model: string }>;
  'budget.store_key': Exchange<{ provider: Provider; key?: string }>;
  'session.check_child': Exchange<ChildRequest, { agent: string; model: string }>;
  /** The child's draft is on the runner by now. */
  'session.start_child': Exchange<
    ChildRequest & { child: string; chosen: { agent: string; model: string; runner: string } }
  >;
  /** `key` names the call, which is carried out once. */
  'session.direct_child': Exchange<
    ParentTurn & { key: string; child: string; order: 'cancel' | { text: string; interrupt: boolean } }
  >;
  'session.health': Exchange<object>;
  'approval.health': Exchange<object>;
  'budget.health': Exchange<object>;
  'runner.health': Exchange<object>;
}

export type CommandName = keyof Commands;
export type QueryName = keyof Queries;
export type ArgsOf<Name extends CommandName | QueryName> = (Commands & Queries)[Name]['args'];
export type ResultOf<Name extends CommandName | QueryName> = (Commands & Queries)[Name]['result'];

/** A request id, and the digest of what was asked under it. */
export interface RequestKey {
  id: string;
  digest: string;
}

export type Reply<Value = unknown> = { value: Value } | { failure: Failure };

/** The reply's value. Throws its failure. */
export function unwrap<Value>(reply: Reply<Value>): Value {
  if ('failure' in reply) throw HarnessError.from(reply.failure);
  return reply.value;
}

/** A command from a caller, as its handler gets it. */
export interface CallerCommand<Name extends CommandName> {
  args: ArgsOf<Name>;
  request: RequestKey;
  caller: Caller;
}

/** A command that follows from an event. It is stored with the event, and sent until it has been handled. */
export interface Reaction {
  /** A service, or `runner.ID` for one runner. */
  address: string;
  name: string;
  args: unknown;
  /** Makes it a deadline. */
  after_ms?: number;
}

export function addressOf(name: CommandName | QueryName, runner?: string): string {
  return runner === undefined ? name.slice(0, name.indexOf('.')) : `runner.${runner}`;
}

export function reaction<Name extends CommandName>(
  name: Name,
  args: ArgsOf<Name>,
  { runner, after_ms }: { runner?: string; after_ms?: number } = {},
): Reaction {
  return { address: addressOf(name, runner), name, args, after_ms };
}

/** Committed events, as the bus carries them: a reference, by which a reader takes them from the store. */
export interface EventNotice {
  timeline: string;
  /** Of the last new event. */
  seq: number;
  types: string[];
}

/** Headers between a runner and the model proxy. */
export const proxyHeaders = {
  run: 'x-harness-run',
  epoch: 'x-harness-epoch',
  /** On an error: a `ProxyRefusal`, as URI-encoded JSON. */
  refusal: 'x-harness-refusal',
} as const;

export interface ProxyRefusal {
  failure: Failure;
  /** Trying again will not help, so the turn should end. */
  final: boolean;
  /** The limit that the user could raise to let the request through. */
  shortfall?: BudgetOperation;
}
