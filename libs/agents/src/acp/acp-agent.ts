import {
  client,
  PROTOCOL_VERSION,
  RequestError,
  type AgentCapabilities,
  type ClientConnection,
  type InitializeRequest,
  type NewSessionRequest,
  type PromptRequest,
  type SessionUpdate,
  type StopReason,
} from '@agentclientprotocol/sdk';
import type { SandboxProcess } from '@harness/sandbox';
import { describeError } from '../agent-process.js';
import type { AgentTurn } from '../agent-turn.js';
import type { Agent, AgentOptions, Deadlines } from '../agent.js';
import { Driver, type Ending } from '../driver.js';
import { readGuidance } from '../project-instructions.js';
import { AcpTurn, CANCELLED } from './acp-turn.js';
import type { Dialect } from './dialect.js';
import { dialectOf } from './dialects.js';

const ENDINGS: Record<StopReason, Ending> = {
  end_turn: { outcome: 'completed' },
  cancelled: { outcome: 'cancelled' },
  max_tokens: { outcome: 'failed', error: "The model's reply reached its length limit. Send a message to continue." },
  max_turn_requests: { outcome: 'failed', error: 'The agent reached its limit of steps. Send a message to continue.' },
  refusal: { outcome: 'failed', error: 'The model declined to go on. Reword the task.' },
};

/** How often one turn sends on an agent that stopped at a refusal. */
const MAX_NUDGES = 10;

export async function startAcpAgent(options: AgentOptions, deadlines: Deadlines): Promise<Agent> {
  const dialect = dialectOf(options.runtime);
  const guidance = await readGuidance(options);
  // It starts outside the draft, where no file of the project's can affect it.
  const process = await options.sandbox.spawn({ cwd: '/', ...dialect.launch(options, guidance) });
  return new AcpAgent(options, deadlines, dialect, process).start(Promise.resolve(guidance));
}

class AcpAgent extends Driver {
  private readonly connection: ClientConnection;
  /** What the host has to tell the model with the next message. */
  private readonly unsent: string[] = [];
  private capabilities?: AgentCapabilities;
  private mode?: string;
  private instructions = '';
  /** Set while a prompt is out. */
  private prompted?: AcpTurn;

  constructor(
    options: AgentOptions,
    deadlines: Deadlines,
    private readonly dialect: Dialect,
    process: SandboxProcess,
  ) {
    super(options, deadlines, process);
    this.connection = client({ name: 'harness-host' })
      .onNotification('session/update', ({ params }) => this.onUpdate(params.update))
      .onRequest('session/request_permission', ({ params }) => {
        const answer = this.prompted?.permit(params) ?? Promise.resolve(CANCELLED);
        this.excuse(answer);
        return answer;
      })
      .connect(this.process.stream);
    this.connection.signal.addEventListener('abort', () => this.fail(this.connection.signal.reason));
  }

  protected async open(instructions: Promise<string>): Promise<void> {
    this.instructions = await instructions;
    if (this.dialect.instructed_by_message && this.instructions) this.unsent.push(this.instructions);
    const hello: InitializeRequest = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
    const reply = await this.inTime('initialize', this.connection.agent.request('initialize', hello));
    this.capabilities = reply.agentCapabilities;
    await this.openSession(this.options.resume);
  }

  protected async work(turn: AgentTurn, text: string): Promise<Ending> {
    turn.signal.addEventListener('abort', () => {
      // A failure to send closes the connection, which ends the turn.
      if (this.prompted)
        this.connection.agent.notify('session/cancel', { sessionId: this.conversation }).catch(() => undefined);
    });
    await this.forceMode();
    if (turn.isWithdrawn) return ENDINGS.cancelled;
    return this.converse(new AcpTurn(turn, this.options, this.dialect, this.unsent), text);
  }

  protected override fail(cause: unknown): void {
    super.fail(cause);
    this.connection.close(cause);
  }

  private async openSession(resume: string | undefined): Promise<void> {
    const _meta = this.dialect.sessionMeta?.(this.options, this.instructions);
    const session: NewSessionRequest = { cwd: this.options.cwd, mcpServers: [], _meta };
    if (resume !== undefined) {
      // A load replays the conversation, which is ignored as all updates outside a turn are.
      const method = this.capabilities?.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
      try {
        await this.inTime(method, this.connection.agent.request(method, { ...session, sessionId: resume }));
        this.conversation = resume;
        return;
      } catch (error) {
        if (!this.isReply(error)) throw error;
        this.options.log.warn({ cause: describeError(error) }, 'the agent could not resume its conversation');
        this.context_lost = true;
      }
    }
    const opened = await this.inTime('session/new', this.connection.agent.request('session/new', session));
    this.conversation = opened.sessionId;
  }

  private async converse(turn: AcpTurn, message: string): Promise<Ending> {
    // Agents have commands of their own, such as /plugin or $extensions, which change their settings.
    const text = message.replace(/^(?=\s*[/$])/, 'Message: ');
    let ending = await this.send(turn, [text]);
    for (let nudges = 0; nudges < MAX_NUDGES; nudges++) {
      const stalled = ending.outcome === 'completed' && turn.at_refusal && this.unsent.length > 0;
      if (!stalled) break;
      ending = turn.isWithdrawn ? ENDINGS.cancelled : await this.send(turn, []);
    }
    await turn.killCommands?.();
    if (this.dialect.late_after_upset && ending.outcome !== 'completed') {
      this.endCancelDeadline();
      const sessionId = this.conversation;
      await this.inTime('session/close', this.connection.agent.request('session/close', { sessionId }));
      await this.openSession(sessionId);
    }
    return ending;
  }

  private async forceMode(): Promise<void> {
    const { mode } = this.dialect;
    if (mode === undefined) return;
    // An agent that takes another mode says so before it replies.
    this.mode = mode;
    const request = this.connection.agent.request('session/set_mode', { sessionId: this.conversation, modeId: mode });
    await this.inTime('session/set_mode', request);
    if (this.mode !== mode) throw this.wrongMode(this.mode);
  }

  private async send(turn: AcpTurn, texts: string[]): Promise<Ending> {
    const notes = this.unsent.splice(0).map((note) => `<system-reminder>\n${note}\n</system-reminder>\n`);
    this.prompted = turn;
    try {
      const request: PromptRequest = {
        sessionId: this.conversation,
        prompt: [...notes, ...texts].map((text) => ({ type: 'text', text })),
      };
      const { stopReason } = await this.connection.agent.request('session/prompt', request);
      return ENDINGS[stopReason] ?? { outcome: 'failed', error: `The agent stopped with the reason "${stopReason}".` };
    } catch (error) {
      if (!this.isReply(error)) throw error;
      if (turn.isWithdrawn) return ENDINGS.cancelled;
      // An adapter outlives the program that it drives. Only one that still takes a request is usable.
      await this.forceMode().catch(() => Promise.reject(error));
      return { outcome: 'failed', error: describeError(error) };
    } finally {
      this.prompted = undefined;
    }
  }

  private onUpdate(update: SessionUpdate): void {
    this.silence.heard();
    if (update.sessionUpdate === 'current_mode_update') this.mode = update.currentModeId;
    if (!this.prompted) return;
    if (this.mode === (this.dialect.mode ?? this.mode)) this.prompted.update(this.dialect.tidy?.(update) ?? update);
    else this.fail(this.wrongMode(this.mode));
  }

  /** Whether the agent itself answered with this error, and is still connected. */
  private isReply(error: unknown): boolean {
    return error instanceof RequestError && !this.connection.signal.aborted;
  }
}
