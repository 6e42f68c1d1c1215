import {
  RequestError,
  type PermissionOptionKind,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import type { ToolCallItem } from '@harness/contracts';
import type { AgentOptions, Verdict } from '../agent.js';
import { markProcesses } from '../stray-processes.js';
import { BARE_ERROR } from './acp-process.js';
import type { Dialect } from './dialect.js';
import { operationOf } from './tool-call.js';
import { TurnItems } from './turn-items.js';

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** Ids and order differ between agents, and a standing option would outlast the decision. */
function choose({ options }: RequestPermissionRequest, kind: PermissionOptionKind): RequestPermissionResponse {
  const option = options.find((offered) => offered.kind === kind);
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
}

/** One turn's items and permission requests. */
export class AcpTurn {
  readonly items: TurnItems;
  private readonly controller = new AbortController();
  private readonly withdrawn = new Promise<undefined>((resolve) => {
    this.controller.signal.addEventListener('abort', () => resolve(undefined));
  });
  private readonly asking = new Set<string>();
  /** For each allowed command, oldest first: how to kill all that has started since. */
  private readonly commands = new Map<string, () => Promise<unknown>>();
  /** Set once the turn is withdrawn while a command runs. */
  killCommands?: () => Promise<unknown>;

  constructor(
    private readonly options: AgentOptions,
    private readonly dialect: Dialect,
    /** Takes the notes that must go with a message. */
    private readonly unsent: string[],
  ) {
    this.items = new TurnItems(options.host, (call) => operationOf(dialect.describe?.(call) ?? call, options.cwd));
  }

  get isWithdrawn(): boolean {
    return this.controller.signal.aborted;
  }

  /** Answers every open and later permission request with `cancelled`. */
  withdraw(): void {
    for (const id of this.asking) this.items.refused(id, 'The turn ended before this was allowed.');
    this.killCommands ??= [...this.commands].find(([id]) => this.items.isOpen(id))?.[1];
    this.controller.abort();
  }

  async permit(request: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    if (this.isWithdrawn) return CANCELLED;
    const id = request.toolCall.toolCallId;
    const item = this.items.asking(request.toolCall);
    this.asking.add(id);
    const verdict = await Promise.race([this.withdrawn, this.ask(id, item)]);
    this.asking.delete(id);
    if (!verdict || this.isWithdrawn) return CANCELLED;
    if (verdict.allowed) return choose(request, 'allow_once');
    this.items.refused(id, verdict.reason);
    await Promise.race([this.withdrawn, this.explain(item, verdict.reason)]);
    return this.isWithdrawn ? CANCELLED : choose(request, 'reject_once');
  }

  private async ask(toolCallId: string, { id, operation }: ToolCallItem): Promise<Verdict> {
    try {
      const verdict = await this.options.host.permit({ item: id, operation }, this.controller.signal);
      if (verdict.allowed && operation.kind === 'command' && this.dialect.leaves_commands)
        this.commands.set(toolCallId, await markProcesses(this.options.sandbox));
      return verdict;
    } catch (error) {
      if (!this.isWithdrawn) this.options.log.warn({ err: error }, 'a permission request failed, and was refused');
      return { allowed: false, reason: 'The host could not decide on this call.' };
    }
  }

  private async explain({ operation, title }: ToolCallItem, reason: string): Promise<void> {
    const note = `The ${operation.tool} call ${JSON.stringify(title.slice(0, 200))} was refused. The reason: ${reason}`;
    const { refusal } = this.dialect;
    if (refusal.by === 'error') throw new RequestError(BARE_ERROR, note);
    if (refusal.by === 'message') return void this.unsent.push(note);
    try {
      await this.options.sandbox.spawn({ argv: ['true'], cwd: '/', env: {}, files: refusal.files(note) });
    } catch (error) {
      this.options.log.warn({ err: error }, "a refusal's reason did not reach the agent");
    }
  }
}
