import {
  RequestError,
  type ContentChunk,
  type PermissionOptionKind,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { BARE_ERROR } from '../agent-process.js';
import { refusalNote, type AgentTurn, type CallDescription } from '../agent-turn.js';
import type { AgentOptions } from '../agent.js';
import { markProcesses } from '../stray-processes.js';
import type { Dialect } from './dialect.js';
import { mergeCall, operationOf, outputOf } from './tool-call.js';

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** Ids and order differ between agents, and a standing option would outlast the decision. */
function choose({ options }: RequestPermissionRequest, kind: PermissionOptionKind): RequestPermissionResponse {
  const option = options.find((offered) => offered.kind === kind);
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
}

/** Brings one turn's session updates and permission requests to the host. */
export class AcpTurn {
  /** The agent has said and called nothing since a call was refused. */
  at_refusal = false;
  /** Set once the turn is withdrawn while a command runs. */
  killCommands?: () => Promise<unknown>;
  /** What the agent has said so far of each open call. One that never starts was still being written by the model. */
  private readonly reported = new Map<string, ToolCallUpdate>();
  private readonly finished = new Set<string>();
  /** For each allowed command, oldest first: how to kill all that has started since. */
  private readonly commands = new Map<string, () => Promise<unknown>>();

  constructor(
    private readonly turn: AgentTurn,
    private readonly options: AgentOptions,
    private readonly dialect: Dialect,
    /** Takes the notes that must go with a message. */
    private readonly unsent: string[],
  ) {
    turn.signal.addEventListener('abort', () => {
      this.killCommands = [...this.commands].find(([id]) => this.reported.has(id))?.[1];
    });
  }

  get isWithdrawn(): boolean {
    return this.turn.isWithdrawn;
  }

  update(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk') this.appendText('message', update);
    if (update.sessionUpdate === 'agent_thought_chunk') this.appendText('thought', update);
    if (update.sessionUpdate === 'tool_call') this.finished.delete(update.toolCallId);
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.updateCall(update);
  }

  async permit(request: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    if (this.isWithdrawn) return CANCELLED;
    const id = request.toolCall.toolCallId;
    const call = this.describe(this.merge(request.toolCall));
    const verdict = await this.turn.permit(id, call);
    if (!verdict) return CANCELLED;
    if (!verdict.allowed) {
      this.at_refusal = true;
      await Promise.race([this.turn.withdrawn, this.explain(refusalNote(call, verdict.reason))]);
    } else if (call.operation.kind === 'command' && this.dialect.leaves_commands) {
      this.commands.set(id, await markProcesses(this.options.sandbox));
    }
    return this.isWithdrawn ? CANCELLED : choose(request, verdict.allowed ? 'allow_once' : 'reject_once');
  }

  private appendText(kind: 'message' | 'thought', { content, messageId }: ContentChunk): void {
    if (content.type !== 'text' || content.text === '') return;
    this.at_refusal = false;
    this.turn.appendText(kind, content.text, messageId);
  }

  private merge(update: ToolCallUpdate): ToolCallUpdate {
    const known = this.reported.get(update.toolCallId);
    if (!known) {
      this.turn.completeText();
      this.at_refusal = false;
    }
    const call = mergeCall(known ?? update, update);
    this.reported.set(update.toolCallId, call);
    return call;
  }

  private updateCall(update: ToolCallUpdate): void {
    const { toolCallId: id, status } = update;
    if (this.finished.has(id)) return;
    const call = this.merge(update);
    const ended = status === 'completed' || status === 'failed';
    if (ended || status === 'in_progress') this.turn.startCall(id, this.describe(call));
    if (!ended) return;
    this.reported.delete(id);
    this.finished.add(id);
    this.turn.completeCall(id, status, outputOf(call));
  }

  private describe(call: ToolCallUpdate): CallDescription {
    const operation = operationOf(this.dialect.describe?.(call) ?? call, this.options.cwd);
    return { title: call.title ?? operation.tool, operation };
  }

  private async explain(note: string): Promise<void> {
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
