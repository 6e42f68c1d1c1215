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
import { HarnessError } from '@harness/contracts';
import type { SandboxProcess } from '@harness/sandbox';
import type { Agent, AgentOptions, Deadlines, TurnResult } from '../agent.js';
import { readGuidance, type Guidance } from '../project-instructions.js';
import { SilenceWatch } from '../silence-watch.js';
import { AcpProcess, describeError } from './acp-process.js';
import { AcpTurn, CANCELLED } from './acp-turn.js';
import type { Dialect } from './dialect.js';
import { dialectOf } from './dialects.js';

type Ending = Omit<TurnResult, 'answer'>;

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
  const agent = new AcpAgent(options, deadlines, dialect, guidance, process);
  await agent.start();
  return agent;
}

class AcpAgent implements Agent {
  conversation = '';
  context_lost = false;
  readonly exited: Promise<void>;
  private readonly process: AcpProcess;
  private readonly connection: ClientConnection;
  private readonly silence: SilenceWatch;
  /** What the host has to tell the model with the next message. */
  private readonly unsent: string[] = [];
  private capabilities?: AgentCapabilities;
  private mode?: string;
  private turn?: AcpTurn;
  private promptIsOut = false;
  private cancelTimer?: NodeJS.Timeout;

  constructor(
    private readonly options: AgentOptions,
    private readonly deadlines: Deadlines,
    private readonly dialect: Dialect,
    private readonly guidance: Guidance,
    process: SandboxProcess,
  ) {
    if (dialect.instructed_by_message && guidance.instructions) this.unsent.push(guidance.instructions);
    this.process = new AcpProcess(process, options.log);
    this.silence = new SilenceWatch(deadlines.silence_ms, () =>
      this.timeOut('showed no sign of life', deadlines.silence_ms),
    );
    this.connection = client({ name: 'harness-host' })
      .onNotification('session/update', ({ params }) => this.onUpdate(params.update))
      .onRequest('session/request_permission', ({ params }) => {
        const answer = this.promptIsOut && this.turn ? this.turn.permit(params) : Promise.resolve(CANCELLED);
        this.excuse(answer);
        return answer;
      })
      .connect(this.process.stream);
    this.exited = Promise.race([process.exited, this.connection.closed]).then(
      () => undefined,
      () => undefined,
    );
  }

  async start(): Promise<void> {
    try {
      const hello: InitializeRequest = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
      const reply = await this.inTime('initialize', this.connection.agent.request('initialize', hello));
      this.capabilities = reply.agentCapabilities;
      await this.open(this.options.resume);
    } catch (error) {
      throw await this.giveUp('starting', error);
    }
  }

  async prompt(text: string): Promise<TurnResult> {
    if (this.turn) throw new Error('A turn is already running.');
    const turn = (this.turn = new AcpTurn(this.options, this.dialect, this.unsent));
    let ending: Ending;
    try {
      await this.forceMode();
      ending = turn.isWithdrawn ? ENDINGS.cancelled : await this.converse(turn, text);
    } catch (error) {
      turn.withdraw();
      throw await this.giveUp('working', error);
    } finally {
      clearTimeout(this.cancelTimer);
      this.turn = undefined;
      turn.withdraw();
      turn.items.close();
    }
    return { ...ending, answer: turn.items.answer };
  }

  cancel(): void {
    if (!this.turn || this.turn.isWithdrawn) return;
    const { cancel_ms } = this.deadlines;
    this.cancelTimer = setTimeout(() => this.timeOut('did not stop when asked', cancel_ms), cancel_ms);
    // A failure to send closes the connection, which ends the turn.
    if (this.promptIsOut)
      this.connection.agent.notify('session/cancel', { sessionId: this.conversation }).catch(() => undefined);
    this.turn.withdraw();
  }

  excuse(wait: Promise<unknown>): void {
    this.silence.excuse(wait);
  }

  private async open(resume: string | undefined): Promise<void> {
    const _meta = this.dialect.sessionMeta?.(this.options, this.guidance.instructions);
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
    const text = this.guidance.expand(message).replace(/^(?=\s*[/$])/, 'Message: ');
    let ending = await this.send(turn, [text]);
    for (let nudges = 0; nudges < MAX_NUDGES; nudges++) {
      const stalled = ending.outcome === 'completed' && turn.items.at_refusal && this.unsent.length > 0;
      if (!stalled) break;
      ending = turn.isWithdrawn ? ENDINGS.cancelled : await this.send(turn, []);
    }
    await turn.killCommands?.();
    if (this.dialect.late_after_upset && ending.outcome !== 'completed') {
      clearTimeout(this.cancelTimer);
      const sessionId = this.conversation;
      await this.inTime('session/close', this.connection.agent.request('session/close', { sessionId }));
      await this.open(sessionId);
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
    if (this.mode !== mode) throw this.wrongMode();
  }

  private async send(turn: AcpTurn, texts: string[]): Promise<Ending> {
    const notes = this.unsent.splice(0).map((note) => `<system-reminder>\n${note}\n</system-reminder>\n`);
    this.promptIsOut = true;
    this.silence.start(() => turn.items.toolIsRunning);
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
      this.promptIsOut = false;
      this.silence.stop();
    }
  }

  private onUpdate(update: SessionUpdate): void {
    this.silence.heard();
    if (update.sessionUpdate === 'current_mode_update') this.mode = update.currentModeId;
    if (!this.promptIsOut) return;
    if (this.mode === (this.dialect.mode ?? this.mode)) this.turn?.items.update(this.dialect.tidy?.(update) ?? update);
    else this.connection.close(this.wrongMode());
  }

  private wrongMode(): HarnessError {
    return new HarnessError(
      'agent_failed',
      `The agent took the mode "${this.mode}", in which it may not ask first. Send a message to start it again.`,
    );
  }

  /** Whether the agent itself answered with this error, and is still connected. */
  private isReply(error: unknown): boolean {
    return error instanceof RequestError && !this.connection.signal.aborted;
  }

  private async inTime<Reply>(method: string, reply: Promise<Reply>): Promise<Reply> {
    const { start_ms } = this.deadlines;
    const timer = setTimeout(() => this.timeOut(`did not answer ${method}`, start_ms), start_ms);
    return reply.finally(() => clearTimeout(timer));
  }

  /** Closing the connection fails every open and later request with this error. */
  private timeOut(what: string, limit_ms: number): void {
    this.connection.close(
      new HarnessError(
        'agent_timeout',
        `The agent ${what} within ${limit_ms / 1000} s. Send a message to start it again.`,
      ),
    );
  }

  private async giveUp(doing: string, cause: unknown): Promise<HarnessError> {
    const { signal } = this.connection;
    const failure = await this.process.failure(doing, signal.reason instanceof HarnessError ? signal.reason : cause);
    this.connection.close(failure);
    return failure;
  }
}
