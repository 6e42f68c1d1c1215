import { randomUUID } from 'node:crypto';
import type { ToolCallItem } from '@harness/contracts';
import type { AgentOptions, Verdict } from './agent.js';

/** Text past this goes on in a new item. */
const MAX_TEXT_CHARS = 2 ** 25;
export const TURN_ENDED = 'The turn ended before this was allowed.';

export type CallDescription = Pick<ToolCallItem, 'title' | 'operation'>;

interface OpenText {
  id: string;
  kind: 'message' | 'thought';
  text: string;
  source: unknown;
}

interface OpenCall {
  item: ToolCallItem;
  state: 'unasked' | 'asking' | 'allowed';
  refusal?: string;
}

/**
 * One turn's items and permission requests, for any driver. A call's `key` is the agent's own id for it. Items get the
 * host's ids, since an agent's can repeat.
 */
export class AgentTurn {
  /** The latest whole message. */
  answer = '';
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  readonly withdrawn = new Promise<undefined>((resolve) => {
    this.signal.addEventListener('abort', () => resolve(undefined));
  });
  private text?: OpenText;
  private readonly calls = new Map<string, OpenCall>();

  constructor(private readonly options: Pick<AgentOptions, 'host' | 'log'>) {}

  get isWithdrawn(): boolean {
    return this.signal.aborted;
  }

  get toolIsRunning(): boolean {
    return [...this.calls.values()].some(({ refusal }) => refusal === undefined);
  }

  /** Text of another kind or `source` begins a new item. */
  appendText(kind: OpenText['kind'], piece: string, source?: unknown): void {
    if (piece === '') return;
    const open = this.text;
    if (open && (open.kind !== kind || open.source !== source || open.text.length > MAX_TEXT_CHARS))
      this.completeText();
    const text = (this.text ??= { id: randomUUID(), kind, text: '', source });
    this.options.host.delta({ item: text.id, kind, offset: text.text.length, text: piece });
    text.text += piece;
  }

  completeText(): void {
    if (!this.text) return;
    const { id, kind, text } = this.text;
    this.text = undefined;
    if (kind === 'message') this.answer = text;
    this.options.host.itemCompleted({ id, kind, text });
  }

  /** Does nothing to a call that has started. */
  startCall(key: string, description: CallDescription): void {
    if (this.calls.has(key)) return;
    this.completeText();
    const item: ToolCallItem = { id: randomUUID(), kind: 'tool_call', ...description, status: 'running' };
    this.calls.set(key, { item, state: 'unasked' });
    this.options.host.itemStarted(item);
  }

  /** Whether this call has started, and the host has not allowed it. */
  lacksPermit(key: string): boolean {
    return (this.calls.get(key)?.state ?? 'allowed') !== 'allowed';
  }

  /** Asks the host, and records the operation exactly as it is asked. Gives no verdict once the turn is withdrawn. */
  async permit(key: string, description: CallDescription): Promise<Verdict | undefined> {
    if (this.isWithdrawn) return undefined;
    this.startCall(key, description);
    const call = this.calls.get(key)!;
    call.item = { ...call.item, operation: description.operation };
    call.state = 'asking';
    const verdict = await Promise.race([this.withdrawn, this.ask(call.item)]);
    if (!verdict || this.isWithdrawn) return undefined;
    if (verdict.allowed) call.state = 'allowed';
    else call.refusal = verdict.reason;
    return verdict;
  }

  /** Does nothing unless the call is open. */
  completeCall(key: string, status: ToolCallItem['status'], reported?: string): void {
    const call = this.calls.get(key);
    if (!call) return;
    this.calls.delete(key);
    const output = call.refusal ?? reported;
    this.options.host.itemCompleted({ ...call.item, status, ...(output !== undefined && { output }) });
  }

  /** Ends every open permission request, and refuses later ones. */
  withdraw(): void {
    for (const call of this.calls.values()) if (call.state === 'asking') call.refusal ??= TURN_ENDED;
    this.controller.abort();
  }

  /** Completes whatever is still open. */
  close(): void {
    this.withdraw();
    this.completeText();
    for (const [key, { refusal }] of this.calls) this.completeCall(key, refusal === undefined ? 'unknown' : 'failed');
  }

  private async ask({ id, operation }: ToolCallItem): Promise<Verdict> {
    try {
      return await this.options.host.permit({ item: id, operation }, this.signal);
    } catch (error) {
      if (!this.isWithdrawn) this.options.log.warn({ err: error }, 'a permission request failed, and was refused');
      return { allowed: false, reason: 'The host could not decide on this call.' };
    }
  }
}

/** What the model is told where the protocol has no field for a refusal's reason. */
export function refusalNote({ operation, title }: CallDescription, reason: string): string {
  return `The ${operation.tool} call ${JSON.stringify(title.slice(0, 200))} was refused. The reason: ${reason}`;
}
