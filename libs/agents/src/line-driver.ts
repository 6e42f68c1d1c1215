import { HarnessError } from '@harness/contracts';
import type { AgentTurn } from './agent-turn.js';
import type { Agent } from './agent.js';
import { Driver, type Ending } from './driver.js';

/** The agent answered a request with an error, and is still there. */
export class ErrorReply extends Error {}

/** A driver for an agent with a protocol of its own, in which each line is a request, a reply or a report. */
export abstract class LineDriver<Message> extends Driver {
  private readonly writer = (this.process.stream.writable as WritableStream<object>).getWriter();
  private readonly waiting = new Map<unknown, (reply: unknown) => void>();
  private requests = 0;
  private progress?: { begin(): void; end(ending: Ending): void };

  /** What it throws ends the agent. */
  protected abstract receive(message: Message): void;
  protected abstract send(text: string): Promise<void>;
  /** Called at most once a turn, between `turnBegan` and `turnEnded`. */
  protected abstract interrupt(): Promise<unknown>;

  override start(): Promise<Agent> {
    this.listen().catch((error: unknown) => this.fail(error));
    return super.start();
  }

  protected async work(turn: AgentTurn, text: string): Promise<Ending> {
    const begun = new Promise<void>((begin) => (this.progress = { begin, end: () => {} }));
    const ended = new Promise<Ending>((end) => (this.progress!.end = end));
    const { progress } = this;
    // An agent overlooks an interrupt that comes before it has taken up the prompt. If it fails, the deadline acts.
    Promise.all([begun, turn.withdrawn])
      .then(() => this.progress === progress && this.interrupt())
      .catch(() => {});
    await this.send(text);
    return ended;
  }

  protected turnBegan(): void {
    this.progress?.begin();
  }

  /** From here on a request for permission is refused, even one that came in the same write. */
  protected turnEnded(ending: Ending): void {
    this.progress?.end(ending);
    this.progress = undefined;
    this.turn?.withdraw();
  }

  /** Ends a call. An agent that carried one out without the host's leave cannot be trusted with another. */
  protected callEnded(key: string, succeeded: boolean, output?: string): void {
    const unasked = succeeded && this.turn?.lacksPermit(key);
    this.turn?.completeCall(key, succeeded ? 'completed' : 'failed', output);
    if (unasked)
      throw new HarnessError('agent_failed', 'The agent used a tool without asking. Send a message to start it again.');
  }

  protected write(message: object): void {
    this.writer.write(message).catch((error: unknown) => this.fail(error));
  }

  /** Writes what `frame` makes of a new id. Rejects only with an `ErrorReply`: `Driver` ends the wait on a lost agent. */
  protected async exchange<Reply>(what: string, frame: (id: string) => object): Promise<Reply> {
    const id = `host-${this.requests++}`;
    const replied = new Promise((resolve) => this.waiting.set(id, resolve));
    this.write(frame(id));
    const reply = await this.inTime(what, replied);
    if (reply instanceof ErrorReply) throw reply;
    return reply as Reply;
  }

  protected replied(id: unknown, reply: unknown): void {
    this.waiting.get(id)?.(reply);
    this.waiting.delete(id);
  }

  private async listen(): Promise<void> {
    for await (const message of this.process.stream.readable) {
      this.silence.heard();
      this.receive(message as Message);
    }
    throw new Error('it closed its output');
  }
}
