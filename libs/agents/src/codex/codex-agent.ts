import { posix } from 'node:path';
import { stringify } from 'smol-toml';
import { refusalNote, TURN_ENDED, type AgentTurn, type CallDescription } from '../agent-turn.js';
import type { Agent, AgentOptions, Deadlines } from '../agent.js';
import type { Ending } from '../driver.js';
import { keepingConversations } from '../keep-conversations.js';
import { launchCommand } from '../launch-command.js';
import { ErrorReply, LineDriver } from '../line-driver.js';
import { describeCommand, describePatch } from './codex-call.js';
import type * as Codex from './protocol.generated.js';
import type { Message, Notification, Requests, ServerRequest } from './protocol.js';

/** Under these Codex asks the host about every command and patch. The host's sandbox stands in for its own. */
const POLICY = { approvalPolicy: 'untrusted', approvalsReviewer: 'user', sandbox: 'danger-full-access' } as const;

export async function startCodex(options: AgentOptions, deadlines: Deadlines): Promise<Agent> {
  const { argv, env, files } = launchCommand(options);
  // Codex trusts a project that it has no entry for, and then follows the rules and starts the servers in its .codex.
  const folders = options.cwd.split('/').map((_, at, parts) => posix.join('/', ...parts.slice(0, at + 1)));
  const projects = Object.fromEntries(folders.map((folder) => [folder, { trust_level: 'untrusted' }]));
  const process = await options.sandbox.spawn({
    argv: keepingConversations(argv, `${env.CODEX_HOME}/sessions`, '.codex/sessions'),
    cwd: '/',
    env,
    files: { ...files, [`${env.CODEX_HOME}/config.toml`]: stringify({ projects }) },
  });
  return new CodexAgent(options, deadlines, process).start();
}

class CodexAgent extends LineDriver<Message> {
  private turnId?: string;
  /** This turn's calls. A request to approve a patch does not repeat it. */
  private readonly calls = new Map<string, CallDescription>();
  private readonly streamed = new Set<string>();

  protected async open(instructions: Promise<string>): Promise<void> {
    const { cwd, model, resume, host_tools, log } = this.options;
    await this.request('initialize', {
      clientInfo: { name: 'harness-host', title: null, version: '1' },
      capabilities: { experimentalApi: true, requestAttestation: false },
    });
    this.write({ method: 'initialized' });
    const settings = { ...POLICY, cwd, model, developerInstructions: await instructions };
    let opened: Codex.ThreadStartResponse | undefined;
    try {
      if (resume) opened = await this.request('thread/resume', { ...settings, threadId: resume, excludeTurns: true });
    } catch (error) {
      log.warn({ err: error }, 'the agent could not resume its conversation');
      this.context_lost = true;
    }
    const dynamicTools = host_tools?.definitions.map(({ name, description, input_schema }) => {
      return { type: 'function' as const, name, description, inputSchema: input_schema as Codex.JsonValue };
    });
    opened ??= await this.request('thread/start', { ...settings, ...this.environments, dynamicTools });
    for (const key of ['approvalPolicy', 'approvalsReviewer'] as const)
      if (opened[key] !== POLICY[key]) throw this.wrongMode(opened[key]);
    this.conversation = opened.thread.id;
  }

  /** With no environment Codex has neither a shell nor patches. */
  private get environments(): Pick<Codex.TurnStartParams, 'environments'> {
    return this.options.profile.host_files ? { environments: [] } : {};
  }

  protected override async work(turn: AgentTurn, text: string): Promise<Ending> {
    this.calls.clear();
    this.streamed.clear();
    const ending = await super.work(turn, text);
    if (ending.outcome === 'cancelled') await this.endCommands();
    return ending;
  }

  protected async send(text: string): Promise<void> {
    const input = [{ type: 'text' as const, text, text_elements: [] }];
    await this.request('turn/start', { threadId: this.conversation, input, ...this.environments });
  }

  protected interrupt(): Promise<unknown> {
    return this.request('turn/interrupt', { threadId: this.conversation, turnId: this.turnId! });
  }

  /** An interrupt leaves commands running. Those of earlier turns, such as a development server, may live on. */
  private async endCommands(): Promise<void> {
    const threadId = this.conversation;
    const { data } = await this.request('thread/backgroundTerminals/list', { threadId });
    for (const { itemId, processId } of data)
      if (this.calls.has(itemId)) await this.request('thread/backgroundTerminals/terminate', { threadId, processId });
  }

  private request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method][0],
  ): Promise<Requests[Method][1]> {
    return this.exchange(method, (id) => ({ id, method, params }));
  }

  protected receive(message: Message): void {
    if (!('method' in message))
      this.replied(message.id, message.error ? new ErrorReply(message.error.message) : message.result);
    else if ('id' in message) this.excuse(this.answer(message));
    else if (this.turn) this.onNotification(this.turn, message);
  }

  private onNotification(turn: AgentTurn, { method, params }: Notification): void {
    if (method === 'turn/started') {
      this.turnId = params.turn.id;
      return this.turnBegan();
    }
    if (method === 'turn/completed') {
      this.turnId = undefined;
      return this.turnEnded(endingOf(params.turn));
    }
    // A command of an earlier turn may end during this one.
    if (!this.turnId || params?.turnId !== this.turnId) return;
    switch (method) {
      case 'item/started':
        return this.onItemStarted(turn, params.item);
      case 'item/completed':
        return this.onItemCompleted(turn, params.item);
      case 'item/agentMessage/delta':
      case 'item/reasoning/summaryTextDelta':
      case 'item/reasoning/textDelta': {
        this.streamed.add(params.itemId);
        const source = `${params.itemId} ${'summaryIndex' in params && params.summaryIndex}`;
        return turn.appendText(method === 'item/agentMessage/delta' ? 'message' : 'thought', params.delta, source);
      }
    }
  }

  private onItemStarted(turn: AgentTurn, item: Codex.ThreadItem): void {
    if (item.type === 'commandExecution') this.calls.set(item.id, describeCommand(item.command, item.cwd));
    else if (item.type === 'fileChange') this.calls.set(item.id, describePatch(item.changes, this.options.cwd));
    else return;
    turn.startCall(item.id, this.calls.get(item.id)!);
  }

  private onItemCompleted(turn: AgentTurn, item: Codex.ThreadItem): void {
    if (item.type === 'fileChange') this.callEnded(item.id, item.status === 'completed');
    if (item.type === 'commandExecution')
      this.callEnded(item.id, item.status === 'completed', item.aggregatedOutput ?? undefined);
    if (item.type !== 'agentMessage' && item.type !== 'reasoning') return;
    // A provider may send an item whole, with no deltas.
    if (!this.streamed.delete(item.id)) {
      if (item.type === 'agentMessage') turn.appendText('message', item.text);
      else turn.appendText('thought', [...item.summary, ...item.content].join('\n\n'));
    }
    turn.completeText();
  }

  private async answer(request: ServerRequest): Promise<void> {
    const reply = await this.decide(request).then(
      (result) => ({ result }),
      () => ({ error: { code: -32601, message: 'The host does not take this request.' } }),
    );
    this.write({ id: request.id, ...reply });
  }

  private async decide({ method, params }: ServerRequest): Promise<object> {
    const turn = params.turnId === this.turnId ? this.turn : undefined;
    switch (method) {
      case 'item/tool/call': {
        const result = turn && (await this.options.host_tools?.call(params.tool, params.arguments, turn.signal));
        const { ok: success, text } = result ?? { ok: false, text: TURN_ENDED };
        return { success, contentItems: [{ type: 'inputText', text }] } satisfies Codex.DynamicToolCallResponse;
      }
      case 'item/commandExecution/requestApproval': {
        const { itemId, command, cwd } = params;
        return this.permit(turn, itemId, command ? describeCommand(command, cwd ?? this.options.cwd) : undefined);
      }
      case 'item/fileChange/requestApproval':
        return this.permit(turn, params.itemId, this.calls.get(params.itemId));
      default:
        throw new Error('Unknown request.');
    }
  }

  private async permit(
    turn: AgentTurn | undefined,
    key: string,
    call?: CallDescription,
  ): Promise<Codex.FileChangeRequestApprovalResponse> {
    const verdict = call && (await turn?.permit(key, call));
    if (verdict?.allowed) return { decision: 'accept' };
    if (!verdict) return { decision: turn?.isWithdrawn ? 'cancel' : 'decline' };
    // A decision has no field for a reason, so that joins the conversation before the next model request.
    const text = refusalNote(call, verdict.reason);
    const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
    await this.request('thread/inject_items', { threadId: this.conversation, items });
    return { decision: 'decline' };
  }
}

function endingOf({ status, error }: Codex.Turn): Ending {
  if (status === 'completed') return { outcome: 'completed' };
  return status === 'interrupted' ? { outcome: 'cancelled' } : { outcome: 'failed', error: error?.message };
}
