import {
  client,
  PROTOCOL_VERSION,
  RequestError,
  type ClientConnection,
  type NewSessionRequest,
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
import { claudeDialect } from './claude-dialect.js';
import type { Dialect } from './dialect.js';

type Ending = Omit<TurnResult, 'answer'>;

const ENDINGS: Record<StopReason, Ending> = {
  end_turn: { outcome: 'completed' },
  cancelled: { outcome: 'cancelled' },
  max_tokens: { outcome: 'failed', error: "The model's reply reached its length limit. Send a message to continue." },
  max_turn_requests: { outcome: 'failed', error: 'The agent reached its limit of steps. Send a message to continue.' },
  refusal: { outcome: 'failed', error: 'The model declined to go on. Reword the task.' },
};

export async function startAcpAgent(options: AgentOptions, deadlines: Deadlines): Promise<Agent> {
  const { sandbox } = options;
  // It starts outside the draft, where no file of the project's can affect it.
  const process = await sandbox.spawn({ cwd: '/', ...claudeDialect.launch(options) });
  const agent = new AcpAgent(options, deadlines, claudeDialect, process);
  await agent.open(readGuidance(options));
  return agent;
}

class AcpAgent implements Agent {
  conversation = '';
  context_lost = false;
  readonly exited: Promise<void>;
  private readonly process: AcpProcess;
  private readonly connection: ClientConnection;
  private readonly silence: SilenceWatch;
  private guidance!: Guidance;
  private mode?: string;
  private turn?: AcpTurn;
  private promptIsOut = false;
  private cancelTimer?: NodeJS.Timeout;

  constructor(
    private readonly options: AgentOptions,
    private readonly deadlines: Deadlines,
    private readonly dialect: Dialect,
    process: SandboxProcess,
  ) {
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

  async open(reading: Promise<Guidance>): Promise<void> {
    const { cwd, resume } = this.options;
    const { agent } = this.connection;
    try {
      const hello = agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
      [, this.guidance] = await this.inTime('initialize', Promise.all([hello, reading]));
      const _meta = this.dialect.sessionMeta(this.options, this.guidance.instructions);
      const session: NewSessionRequest = { cwd, mcpServers: [], _meta };
      if (resume !== undefined) {
        try {
          await this.inTime('session/resume', agent.request('session/resume', { ...session, sessionId: resume }));
          this.conversation = resume;
          return;
        } catch (error) {
          if (!this.isReply(error)) throw error;
          this.options.log.warn({ cause: describeError(error) }, 'the agent could not resume its conversation');
          this.context_lost = true;
        }
      }
      this.conversation = (await this.inTime('session/new', agent.request('session/new', session))).sessionId;
    } catch (error) {
      throw await this.giveUp('starting', error);
    }
  }

  async prompt(text: string): Promise<TurnResult> {
    if (this.turn) throw new Error('A turn is already running.');
    const turn = (this.turn = new AcpTurn(this.options, this.dialect));
    let ending: Ending;
    try {
      await this.forceMode();
      ending = turn.isWithdrawn ? ENDINGS.cancelled : await this.send(turn, text);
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

  private async forceMode(): Promise<void> {
    const { mode } = this.dialect;
    // An agent that takes another mode says so before it replies.
    this.mode = mode;
    const request = this.connection.agent.request('session/set_mode', { sessionId: this.conversation, modeId: mode });
    await this.inTime('session/set_mode', request);
    if (this.mode !== mode) throw this.wrongMode();
  }

  private async send(turn: AcpTurn, text: string): Promise<Ending> {
    this.promptIsOut = true;
    this.silence.start(() => turn.items.toolIsRunning);
    try {
      const { stopReason } = await this.connection.agent.request('session/prompt', {
        sessionId: this.conversation,
        prompt: [{ type: 'text', text: this.dialect.promptText(this.guidance.expand(text)) }],
      });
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
    if (this.mode === this.dialect.mode) this.turn?.items.update(update);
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
