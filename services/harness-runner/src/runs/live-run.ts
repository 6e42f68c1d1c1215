import type { Server } from 'node:http';
import { runtimeMount, startAgent, type AgentHost, type HostTools } from '@harness/agents';
import type { Bus } from '@harness/bus';
import type { Engine } from '@harness/code-mode';
import { failureOf, type Failure } from '@harness/contracts';
import type { DraftLocation } from '@harness/drafts';
import type { Dispatcher, EventStore } from '@harness/event-store';
import { newId, requireSetting, type Log, type Settings } from '@harness/platform';
import { findProfile, type Rules } from '@harness/policy';
import { turnInFlight, type Run, type RunTurn } from '@harness/runs';
import { chooseModel, NATIVE, wireAlias } from '@harness/runtimes';
import { SANDBOX_HOME, type Executor, type Mount, type Sandbox } from '@harness/sandbox';
import type { LibraryService } from '../library/library.service.js';
import { ModelRelay } from '../models/model-relay.js';
import { NativeAgent } from '../native/native-agent.js';
import type { PersonalService } from '../personal/personal.service.js';
import type { DraftsService } from '../proposals/drafts.service.js';
import type { ReadinessService } from '../readiness/readiness.service.js';
import { DraftView } from '../tools/draft-view.js';
import type { HostTool } from '../tools/host-tool.js';
import { sandboxServer } from '../tools/sandbox-server.js';
import { requireFit } from '../tools/toolset.js';
import type { RunRecord } from './run-record.js';
import { Turn, TURN_OVER, type TurnContext } from './turn.js';

const RULES_PATIENCE_MS = 600_000;
const CONTEXT_LOST =
  'The agent could not resume its earlier conversation, and starts a new one. Its draft is as it left it.';

export interface Workshop {
  settings: Settings;
  log: Log;
  bus: Bus;
  dispatcher: Dispatcher;
  store: EventStore;
  engine: Engine;
  executor: Executor;
  drafts: DraftsService;
  library: LibraryService;
  personal: PersonalService;
  readiness: ReadinessService;
}

type Started = Pick<TurnContext, 'agent' | 'rules' | 'draft' | 'host_tools'>;

/** A run that this process holds: it joins a draft, a sandbox and an agent, and does what the run's record asks. */
export class LiveRun {
  /** Resolves once the run is over and, if this process still holds it, that is on record. Rejects if it is not. */
  readonly ended: Promise<void>;
  private latest: Run;
  private sandbox?: Promise<Sandbox>;
  private turn?: Turn;
  private stopping = false;
  private wake = (): void => {};

  constructor(
    private readonly record: RunRecord,
    private readonly workshop: Workshop,
    private readonly tools: Promise<Map<string, HostTool>>,
  ) {
    this.latest = record.claimed;
    this.ended = this.live();
  }

  private get native(): boolean {
    return this.record.claimed.spec.agent === NATIVE.id;
  }

  follow(run: Run): void {
    this.latest = run;
    if (run.stop || run.epoch !== this.record.claimed.epoch) return this.stop();
    if (run.turn && run.turn.id === this.turn?.id) this.turn.follow(run.turn);
    this.wake();
  }

  /** Ends the sandbox at once. Whatever waits on the agent then fails, which brings `live` to its end. */
  stop(): void {
    this.stopping = true;
    if (this.record.claimed.recovery === 'replay') {
      this.record.sealed = true;
      this.turn?.context.agent.cancel();
    }
    this.wake();
    this.sandbox?.then((sandbox) => sandbox.stop()).catch(() => {});
  }

  private async live(): Promise<void> {
    const { run, session } = this.record.claimed;
    const { drafts, log } = this.workshop;
    let error: Failure | undefined;
    try {
      await this.serve();
    } catch (err) {
      if (!this.stopping) error = failureOf(err, 'agent_failed');
      if (error) log.warn({ err, session, run }, 'a run failed');
    }
    const orderly = this.stopping;
    this.stopping = true;
    const sandbox = await this.sandbox?.catch(() => undefined);
    await sandbox?.stop();
    await drafts.salvage(session, this.record.job({ type: 'end', error, orderly }));
  }

  private async serve(): Promise<void> {
    const stopped = new Promise<undefined>((resolve) => (this.wake = () => this.stopping && resolve(undefined)));
    const starting = this.workshop.readiness.whenProven().then(() => (this.native ? this.startNative() : this.start()));
    const started = await Promise.race([starting, stopped]);
    if (!started) return;
    const { agent } = started;
    // An agent that exits between turns ends its run and no more: the next message starts another.
    let exited = false;
    void agent.exited.then(() => {
      exited = true;
      this.wake();
    });

    let served: string | undefined;
    while (!this.stopping && !exited) {
      const { turn } = this.latest;
      if (turn && turn.id !== served) await this.serveTurn(turn, started);
      else await new Promise<void>((resolve) => (this.wake = resolve));
      served = turn?.id;
    }
    // The native agent does not wait for its sandbox, so only this tells that it could not start.
    await this.sandbox;
  }

  private async start(): Promise<Started | undefined> {
    const { claimed } = this.record;
    const { run, spec, conversation } = claimed;
    const { readiness, log } = this.workshop;
    const runtime = readiness.registry.find(spec.agent);
    const model = chooseModel(runtime, spec.model, spec.model);
    const profile = findProfile(spec.profile);
    requireFit(runtime, profile);
    const host_tools = await this.tools;
    const onProgress = (text: string): void => void this.record.tell({ type: 'progress', text }).catch(() => {});
    const [{ draft, rules, mounts, relay }, directory] = await Promise.all([
      this.prepare(),
      readiness.bundles.open(runtime, onProgress),
    ]);
    const served = this.serveTools([...host_tools.values()]);
    const server = await sandboxServer(relay.server, served);
    if (this.stopping) return undefined;

    const sandbox = await this.startSandbox([...mounts, runtimeMount(directory)], server);
    const agent = await startAgent({
      runtime,
      sandbox,
      cwd: draft.cwd,
      model: wireAlias(runtime, model),
      profile,
      resume: conversation,
      host: this.host(),
      host_tools: served,
      log: log.child({ session: claimed.session, run }),
    });
    await this.record.tell({ type: 'ready' });
    return { agent, rules, host_tools, draft: new DraftView(sandbox, draft) };
  }

  /** Nothing waits for the sandbox but a call that needs it. Nothing in there can reach the model. */
  private async startNative(): Promise<Started | undefined> {
    const { record, workshop } = this;
    const [{ draft, rules, mounts, relay }, tools] = await Promise.all([this.prepare(), this.tools]);
    if (this.stopping) return undefined;

    const sandbox = this.startSandbox(mounts);
    const profile = findProfile(record.claimed.spec.profile);
    const turn = (): Turn => this.turn!;
    const agent = await NativeAgent.start({
      record,
      workshop,
      sandbox,
      profile,
      relay,
      turn,
      tools: [...tools.values()],
    });
    await record.tell({ type: 'ready' });
    const view = new DraftView(
      {
        spawn: async (command) => (await sandbox).spawn(command),
        file: async (request) => (await sandbox).file(request),
      },
      draft,
    );
    return { agent, rules, host_tools: new Map(), draft: view };
  }

  private async prepare(): Promise<{ draft: DraftLocation; rules: Rules; mounts: Mount[]; relay: ModelRelay }> {
    const { claimed } = this.record;
    const { settings, bus, drafts } = this.workshop;
    const [draft, rules, personal] = await Promise.all([
      drafts.open(claimed),
      bus.query('approval.rules', claimed.spec, RULES_PATIENCE_MS),
      this.workshop.personal.mounts(),
    ]);
    const mounts = [
      { source: draft.files, target: draft.mount_at, writable: true },
      { source: draft.home, target: SANDBOX_HOME, writable: true },
      ...draft.read_only,
      ...personal,
    ];
    const relay = new ModelRelay(new URL(requireSetting(settings, 'proxy_url')), claimed, () => this.turn);
    return { draft, rules, mounts, relay };
  }

  private startSandbox(mounts: Mount[], server?: Server): Promise<Sandbox> {
    this.sandbox = this.workshop.executor.start({
      id: this.record.claimed.run,
      mounts,
      onConnection: (connection) => (server ? server.emit('connection', connection) : connection.destroy()),
    });
    this.sandbox.catch(() => {});
    return this.sandbox;
  }

  private async serveTurn(assigned: RunTurn, started: Started): Promise<void> {
    const { agent } = started;
    const { record } = this;
    const { session, spec } = record.claimed;
    const { drafts, bus, readiness } = this.workshop;
    // The sandbox sees its bundle as it is now, and not as it was at the start.
    if (!this.native) await readiness.bundles.check(readiness.registry.find(spec.agent));
    const replayed = turnInFlight(record.claimed)?.id === assigned.id;
    if (!replayed && !(await record.tell({ type: 'prompt', turn: assigned.id, conversation: agent.conversation })))
      return;

    const turn = new Turn(assigned.id, {
      ...started,
      record,
      deletesUsersFile: (paths) => drafts.holdsAny(session, paths),
      broadcast: (delta) => bus.broadcast(spec.root, delta),
    });
    if (agent.context_lost) turn.itemCompleted({ id: newId(), kind: 'notice', text: CONTEXT_LOST });
    agent.context_lost = false;
    this.turn = turn;
    // A cancel may have come while the prompt's intent was being stored.
    const latest = this.latest.turn?.id === assigned.id ? this.latest.turn : assigned;
    const end = await turn.run(latest).finally(() => (this.turn = undefined));
    if (record.sealed) return;
    await drafts.propose(session, end.outcome !== 'completed', record.job({ type: 'finish', end }));
  }

  private serveTools(definitions: HostTool[]): HostTools | undefined {
    if (definitions.length === 0) return undefined;
    return {
      definitions,
      call: async (name, input, signal) => {
        const tool = definitions.find((known) => known.name === name);
        if (!tool) return { ok: false, text: 'There is no such tool.' };
        return this.turn?.callTool(tool, input, signal) ?? { ok: false, text: TURN_OVER };
      },
    };
  }

  /** The driver keeps one host for all of its turns. */
  private host(): AgentHost {
    return {
      delta: (delta) => this.turn?.delta(delta),
      itemStarted: (item) => this.turn?.itemStarted(item),
      itemCompleted: (item) => this.turn?.itemCompleted(item),
      permit: async (call, signal) => this.turn?.permit(call, signal) ?? { allowed: false, reason: TURN_OVER },
    };
  }
}
