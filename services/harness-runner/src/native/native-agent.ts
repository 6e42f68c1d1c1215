import { readGuidance, type Agent, type Guidance, type TurnResult } from '@harness/agents';
import type { Engine } from '@harness/code-mode';
import { HarnessError, messageOf, type ExecReport, type Profile } from '@harness/contracts';
import type { Dispatcher, EventStore } from '@harness/event-store';
import { backendOf } from '@harness/model-wire';
import type { Settings } from '@harness/platform';
import type { Sandbox } from '@harness/sandbox';
import type { LibraryService } from '../library/library.service.js';
import type { ModelRelay } from '../models/model-relay.js';
import type { RunRecord } from '../runs/run-record.js';
import type { Turn } from '../runs/turn.js';
import type { HostTool } from '../tools/host-tool.js';
import { Loop } from './loop.js';
import { Memory } from './memory.js';
import { Programs } from './programs.js';
import { executeTool } from './prompts.js';
import { rollbackTool } from './rollback-tool.js';

export interface NativeOptions {
  record: RunRecord;
  /** It may still be starting. */
  sandbox: Promise<Sandbox>;
  profile: Profile;
  tools: HostTool[];
  relay: ModelRelay;
  turn(): Turn;
  workshop: { engine: Engine; dispatcher: Dispatcher; store: EventStore; library: LibraryService; settings: Settings };
}

/** The host's own agent. It runs in the runner, and only its calls reach the sandbox. */
export class NativeAgent implements Agent {
  readonly conversation: string;
  readonly exited: Promise<void>;
  context_lost = false;
  private readonly programs: Programs;
  private guidance?: Guidance;
  private canceller?: AbortController;
  private lost?: unknown;

  private constructor(
    private readonly options: NativeOptions,
    private readonly memory: Memory,
  ) {
    const { record, sandbox, profile, tools, workshop } = options;
    this.conversation = record.claimed.session;
    const all = profile.tools.includes('edit') ? [...tools, rollbackTool(memory, tools)] : tools;
    this.programs = new Programs(workshop.engine, memory, workshop.settings, workshop.library, all);
    const ended = new HarnessError('sandbox_failed', 'The sandbox ended during the turn. Send a message to go on.');
    this.exited = sandbox
      .then((started) => started.ended.then(() => ended))
      .catch((error: unknown) => error)
      .then((error) => {
        this.lost = error;
        this.cancel();
      });
  }

  static async start(options: NativeOptions): Promise<NativeAgent> {
    const { engine, dispatcher, store } = options.workshop;
    engine.warm();
    return new NativeAgent(options, await Memory.open(options.record, dispatcher, store));
  }

  /** Given a turn that it has begun before, it goes on from where the record stands. */
  async prompt(text: string): Promise<TurnResult> {
    const { signal } = (this.canceller = new AbortController());
    const turn = this.options.turn();
    const result = await this.serve(text, turn, signal).catch((error: unknown): TurnResult => ({
      outcome: 'failed',
      answer: '',
      error: messageOf(error),
    }));
    if (this.lost) throw this.lost;
    return signal.aborted && result.outcome === 'failed' ? { outcome: 'cancelled', answer: result.answer } : result;
  }

  cancel(): void {
    this.canceller?.abort();
  }

  /** It has no process whose silence could be a hang. */
  excuse(): void {}

  private async serve(text: string, turn: Turn, signal: AbortSignal): Promise<TurnResult> {
    const { memory, programs } = this;
    const { record, relay, sandbox, profile, workshop } = this.options;
    const { spec } = record.claimed;
    const { turn: told, program } = memory.conversation;
    if ((spec.exec ? program?.origin : told?.id) !== turn.id) await programs.abandon(turn);
    if (spec.exec) {
      const { text: answer } = await programs.run(turn.id, text, turn, signal);
      const { error } = JSON.parse(answer) as ExecReport;
      return { outcome: error ? 'failed' : 'completed', answer, failure: error };
    }
    workshop.engine.warm();
    // A host that runs only programs or other agents need not load the model's client.
    const [{ Model }, guidance] = await Promise.all([
      import('./model.js'),
      this.guidance ?? sandbox.then((ready) => readGuidance({ sandbox: ready, cwd: turn.context.draft.cwd, profile })),
    ]);
    this.guidance = guidance;
    const backend = backendOf(spec.model, workshop.settings.models);
    const parts = {
      model: new Model(relay),
      backend,
      memory,
      programs,
      guidance,
      tool: executeTool(programs.catalogue),
    };
    return { outcome: 'completed', answer: await new Loop(parts, turn, signal).run(text) };
  }
}
