import { Bus } from '@harness/bus';
import {
  HarnessError,
  operations,
  type Arguments,
  type OperationName,
  type Output,
  type Provider,
} from '@harness/contracts';
import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { TokensService } from '../access/tokens.service.js';
import { ApprovalOperations } from './approval.operations.js';
import { requestKey, type Call } from './commands.service.js';
import { ConnectorOperations } from './connector.operations.js';
import { ExecOperation } from './exec.operation.js';
import { ImportOperation } from './import.operation.js';
import { InspectOperation } from './inspect.operation.js';
import { LibraryOperations } from './library.operations.js';
import { PageOperations } from './page.operations.js';
import { SessionOperations } from './session.operations.js';
import { SpendOperation } from './spend.operation.js';

const KEY_PATIENCE_MS = 5000;
const READINESS_PATIENCE_MS = 10_000;

type Handlers = { [Name in OperationName]: (args: Arguments<Name>, call: Call) => Promise<Output<Name>> };

/** Checks a call's arguments, and sets its request id apart from them. */
export function parseCall<Schema extends z.ZodObject>(
  schema: Schema,
  input: unknown,
  call: Call,
): [z.output<Schema>, Call] {
  const result = schema.safeParse(input ?? {}, {
    error: ({ input: given }) => (given === undefined ? 'is required' : undefined),
  });
  if (!result.success) {
    const problems = result.error.issues
      .slice(0, 5)
      .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
    throw new HarnessError('invalid_input', `${problems.join('; ').slice(0, 1000)}.`);
  }
  const { request_id, ...args } = result.data;
  return [args as z.output<Schema>, { ...call, request_id: request_id as string | undefined }];
}

/** Every operation, once. REST and MCP are adapters over this, and have checked the caller's role. */
@Injectable()
export class OperationsService {
  private readonly handlers: Handlers;

  constructor(
    sessions: SessionOperations,
    approvals: ApprovalOperations,
    pages: PageOperations,
    spend: SpendOperation,
    records: InspectOperation,
    imports: ImportOperation,
    programs: ExecOperation,
    connectors: ConnectorOperations,
    library: LibraryOperations,
    tokens: TokensService,
    bus: Bus,
  ) {
    const storeKey = async (provider: Provider, key?: string): Promise<Output<'set_key'>> => {
      await bus.query('budget.store_key', { provider, key }, KEY_PATIENCE_MS);
      return { provider, stored: key !== undefined };
    };
    this.handlers = {
      start_session: (args, call) => sessions.start(args, call),
      exec_program: (args, call) => programs.run(args, call),
      list_sessions: ({ all, cursor }) => sessions.queries.list(all, cursor),
      get_session: (args, call) => sessions.get(args, call),
      send_message: (args, call) => sessions.send(args, call),
      cancel_turn: (args, call) => sessions.cancel(args, call),
      stop_session: (args, call) => sessions.stop(args, call),
      reconcile: (args, call) => sessions.reconcile(args, call),
      read_events: (args) => pages.readEvents(args),
      read_proposal: (args) => pages.readProposal(args),
      request_apply: (args, call) => sessions.requestApply(args, call),
      apply_proposal: (args, call) => sessions.settleProposal('runner.apply', args, call),
      reject_proposal: (args, call) => sessions.settleProposal('runner.reject', args, call),
      revert_proposal: (args, call) => sessions.settleProposal('runner.revert', args, call),
      get_spend: () => spend.get(),
      get_readiness: () => bus.query('runner.readiness', {}, READINESS_PATIENCE_MS),
      inspect: ({ id }) => records.inspect(id),
      list_approvals: ({ all }) => approvals.list(all),
      approve: (args, call) => approvals.decide({ ...args, approved: true }, call),
      deny: (args, call) => approvals.decide({ ...args, approved: false }, call),
      set_key: ({ provider, key }) => storeKey(provider, key),
      remove_key: ({ provider }) => storeKey(provider),
      import_personal: (args, call) => imports.run(args, call),
      add_connector: (args, call) => connectors.add(args, call),
      list_connectors: () => connectors.list(),
      search_connectors: (args) => connectors.search(args),
      remove_connector: (args, call) => connectors.remove(args, call),
      list_library: (args) => library.list(args),
      forget_library_entry: (args, call) => library.forget(args, call),
      create_token: (args, call) => tokens.create(args.role, args.name, requestKey(call, 'token.create', args)),
      list_tokens: () => tokens.list(),
      revoke_token: (args, call) => tokens.revoke(args.id, requestKey(call, 'token.revoke', args)),
      create_sign_in: (args, call) => tokens.createLink(requestKey(call, 'token.link', args)),
    };
  }

  async invoke<Name extends OperationName>(name: Name, input: unknown, call: Call): Promise<Output<Name>> {
    const [args, withId] = parseCall(operations[name].input, input, call);
    return this.handlers[name](args as Arguments<Name>, withId);
  }
}
