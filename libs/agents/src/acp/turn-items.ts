import { randomUUID } from 'node:crypto';
import type { ContentChunk, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ToolCallItem, ToolOperation } from '@harness/contracts';
import type { AgentHost } from '../agent.js';
import { mergeCall, outputOf } from './tool-call.js';

/** Text past this goes on in a new item. */
const MAX_TEXT_CHARS = 2 ** 25;

interface OpenText {
  id: string;
  kind: 'message' | 'thought';
  text: string;
  message_id: ContentChunk['messageId'];
}

interface OpenCall {
  reported: ToolCallUpdate;
  /** Fixed when the call starts, so that the record shows what was permitted. */
  item?: ToolCallItem;
  refusal?: string;
}

/** Turns one turn's session updates into items. Ids are the host's own, since an agent's can repeat. */
export class TurnItems {
  /** The latest whole message. */
  answer = '';
  /** The agent has said and called nothing since a call was refused. */
  at_refusal = false;
  private text?: OpenText;
  private readonly calls = new Map<string, OpenCall>();
  private readonly finished = new Set<string>();

  constructor(
    private readonly host: AgentHost,
    private readonly operationOf: (call: ToolCallUpdate) => ToolOperation,
  ) {}

  get toolIsRunning(): boolean {
    return [...this.calls.values()].some(({ item, refusal }) => item && refusal === undefined);
  }

  isOpen(toolCallId: string): boolean {
    return this.calls.has(toolCallId);
  }

  update(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk') this.appendText('message', update);
    if (update.sessionUpdate === 'agent_thought_chunk') this.appendText('thought', update);
    if (update.sessionUpdate === 'tool_call') this.finished.delete(update.toolCallId);
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.updateCall(update);
  }

  /** The item of a call that asks for permission, with the operation exactly as it is asked. */
  asking(request: ToolCallUpdate): ToolCallItem {
    const call = this.merge(request);
    call.item = { ...this.start(call), operation: this.operationOf(call.reported) };
    return call.item;
  }

  refused(toolCallId: string, reason: string): void {
    const call = this.calls.get(toolCallId);
    if (call) call.refusal = reason;
    this.at_refusal = true;
  }

  /** Completes whatever is still open. */
  close(): void {
    this.completeText();
    for (const call of this.calls.values()) {
      // A call that never got its input was still being written by the model.
      if (call.item) this.completeCall(call, call.refusal === undefined ? 'unknown' : 'failed');
    }
  }

  private appendText(kind: OpenText['kind'], { content, messageId }: ContentChunk): void {
    if (content.type !== 'text' || content.text === '') return;
    this.at_refusal = false;
    const open = this.text;
    if (open && (open.kind !== kind || open.message_id !== messageId || open.text.length > MAX_TEXT_CHARS))
      this.completeText();
    const text = (this.text ??= { id: randomUUID(), kind, text: '', message_id: messageId });
    this.host.delta({ item: text.id, kind, offset: text.text.length, text: content.text });
    text.text += content.text;
  }

  private completeText(): void {
    if (!this.text) return;
    const { id, kind, text } = this.text;
    this.text = undefined;
    if (kind === 'message') this.answer = text;
    this.host.itemCompleted({ id, kind, text });
  }

  private merge(update: ToolCallUpdate): OpenCall {
    const known = this.calls.get(update.toolCallId);
    if (!known) {
      this.completeText();
      this.at_refusal = false;
    }
    const call = known ?? { reported: update };
    call.reported = mergeCall(call.reported, update);
    this.calls.set(update.toolCallId, call);
    return call;
  }

  private updateCall(update: ToolCallUpdate): void {
    if (this.finished.has(update.toolCallId)) return;
    const call = this.merge(update);
    if (update.status === 'in_progress') this.start(call);
    if (update.status === 'completed' || update.status === 'failed') this.completeCall(call, update.status);
  }

  private start(call: OpenCall): ToolCallItem {
    if (call.item) return call.item;
    const operation = this.operationOf(call.reported);
    call.item = {
      id: randomUUID(),
      kind: 'tool_call',
      title: call.reported.title ?? operation.tool,
      operation,
      status: 'running',
    };
    this.host.itemStarted(call.item);
    return call.item;
  }

  private completeCall(call: OpenCall, status: ToolCallItem['status']): void {
    const item = this.start(call);
    this.calls.delete(call.reported.toolCallId);
    this.finished.add(call.reported.toolCallId);
    const output = status === 'unknown' ? undefined : (call.refusal ?? outputOf(call.reported));
    this.host.itemCompleted({ ...item, status, ...(output !== undefined && { output }) });
  }
}
