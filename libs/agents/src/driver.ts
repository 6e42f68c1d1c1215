import { HarnessError } from '@harness/contracts';
import type { SandboxProcess } from '@harness/sandbox';
import { AgentProcess } from './agent-process.js';
import { AgentTurn } from './agent-turn.js';
import type { Agent, AgentOptions, Deadlines, TurnResult } from './agent.js';
import { readGuidance, type Guidance } from './project-instructions.js';
import { SilenceWatch } from './silence-watch.js';

export type Ending = Omit<TurnResult, 'answer'>;

/** What every driver does alike: one turn at a time, a deadline on each wait, and one failure that ends them all. */
export abstract class Driver implements Agent {
  conversation = '';
  context_lost = false;
  readonly exited: Promise<void>;
  protected readonly process: AgentProcess;
  protected readonly silence: SilenceWatch;
  protected turn?: AgentTurn;
  private readonly failure = new AbortController();
  private guidance!: Guidance;
  private cancelTimer?: NodeJS.Timeout;

  constructor(
    protected readonly options: AgentOptions,
    private readonly deadlines: Deadlines,
    process: SandboxProcess,
  ) {
    this.process = new AgentProcess(process, options.log);
    const { silence_ms } = deadlines;
    this.silence = new SilenceWatch(silence_ms, () => this.timeOut('showed no sign of life', silence_ms));
    const failed = new Promise((resolve) => this.failure.signal.addEventListener('abort', resolve));
    this.exited = Promise.race([process.exited, failed]).then(() => undefined);
  }

  /** Does the handshake, and sets `conversation`. The instructions for the system prompt are read meanwhile. */
  protected abstract open(instructions: Promise<string>): Promise<void>;
  /** Sends the prompt once, and resolves when the turn ends. Once the turn is withdrawn, it has the agent stop. */
  protected abstract work(turn: AgentTurn, text: string): Promise<Ending>;

  start(reading: Promise<Guidance> = readGuidance(this.options)): Promise<Agent> {
    const instructions = reading.then((guidance) => (this.guidance = guidance).instructions);
    return this.whileUsable('starting', Promise.all([instructions, this.open(instructions)])).then(() => this);
  }

  async prompt(text: string): Promise<TurnResult> {
    if (this.turn) throw new Error('A turn is already running.');
    const turn = (this.turn = new AgentTurn(this.options));
    let ending: Ending;
    try {
      this.silence.start(() => turn.toolIsRunning);
      ending = await this.whileUsable('working', this.work(turn, this.guidance.expand(text)));
    } finally {
      this.endCancelDeadline();
      this.silence.stop();
      this.turn = undefined;
      turn.close();
    }
    return { ...ending, answer: turn.answer };
  }

  cancel(): void {
    if (!this.turn || this.turn.isWithdrawn) return;
    const { cancel_ms } = this.deadlines;
    this.cancelTimer = setTimeout(() => this.timeOut('did not stop when asked', cancel_ms), cancel_ms);
    this.turn.withdraw();
  }

  excuse(wait: Promise<unknown>): void {
    this.silence.excuse(wait);
  }

  /** The agent is of no more use. The first cause counts. */
  protected fail(cause: unknown): void {
    this.failure.abort(cause);
  }

  protected endCancelDeadline(): void {
    clearTimeout(this.cancelTimer);
  }

  protected inTime<Reply>(what: string, reply: Promise<Reply>): Promise<Reply> {
    const { start_ms } = this.deadlines;
    const timer = setTimeout(() => this.timeOut(`did not answer ${what}`, start_ms), start_ms).unref();
    return reply.finally(() => clearTimeout(timer));
  }

  protected wrongMode(mode: unknown): HarnessError {
    const cause = `The agent took the mode ${JSON.stringify(mode)}, in which it may not ask first.`;
    return new HarnessError('agent_failed', `${cause} Send a message to start it again.`);
  }

  private timeOut(what: string, limit_ms: number): void {
    const cause = `The agent ${what} within ${limit_ms / 1000} s.`;
    this.fail(new HarnessError('agent_timeout', `${cause} Send a message to start it again.`));
  }

  private async whileUsable<Value>(doing: string, work: Promise<Value>): Promise<Value> {
    const { signal } = this.failure;
    let onFailure = (): void => {};
    try {
      return await new Promise<Value>((resolve, reject) => {
        work.then(resolve, reject);
        signal.throwIfAborted();
        signal.addEventListener('abort', (onFailure = reject));
      });
    } catch (error) {
      this.fail(error);
      this.turn?.withdraw();
      throw await this.process.failure(doing, signal.reason);
    } finally {
      signal.removeEventListener('abort', onFailure);
    }
  }
}
