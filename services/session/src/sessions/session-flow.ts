import { HarnessError, reaction, type ArgsOf, type SessionSpec } from '@harness/contracts';
import type { Work } from '@harness/event-store';
import { childProfile, findProfile } from '@harness/policy';
import { runs, type Run, type RunCommand } from '@harness/runs';
import { queue, QUEUE, requireQueueRoom, type Limits, type QueueCommand } from '../queue/queue.decider.js';
import { childSpec, requireRoom } from './child-spec.js';
import { demandOf, nextStep } from './next-step.js';
import { sessions, type SessionCommand } from './session.decider.js';
import { SessionTree } from './session-tree.js';
import type { Session, SessionEvent } from './session.state.js';

const MAX_STEPS = 100;

export interface FlowOptions {
  limits: Limits;
  idle_ms: number;
  newId(): string;
}

/** What each command means for a session, its run and the queue, all within one unit of work. */
export class SessionFlow {
  private readonly tree: SessionTree;

  constructor(
    private readonly work: Work,
    private readonly options: FlowOptions,
  ) {
    this.tree = new SessionTree(work);
  }

  async start(id: string, spec: SessionSpec, task: string): Promise<{ session: string; turn: string }> {
    requireQueueRoom(await this.work.read(queue, QUEUE));
    await this.work.decide(sessions, id, { type: 'create', session: id, spec });
    return this.send({ session: id, text: task, interrupt: false });
  }

  async send({ session: id, text, interrupt }: ArgsOf<'session.send'>): Promise<{ session: string; turn: string }> {
    const { run } = await this.tree.load(id);
    const message = { turn: this.options.newId(), text };
    await this.tellSession(id, { type: 'send', message, interrupt, reconciled: run?.phase !== 'lost' });
    return { session: id, turn: message.turn };
  }

  async cancel(id: string): Promise<{ turn?: string }> {
    const { session } = await this.tree.load(id);
    await this.tellSession(id, { type: 'cancel' });
    return { turn: session.turn?.turn };
  }

  async stop(id: string): Promise<void> {
    const top = await this.tree.session(id);
    const all = [...(await this.tree.descendants(top)), top];
    await this.tellAll(all, { type: 'stop', again: all.some(({ stop }) => stop !== 'stopped') });
  }

  /** Throws unless the parent may start this child now. Gives the child's profile. */
  async admitChild(args: ArgsOf<'session.check_child'>): Promise<string> {
    const parent = await this.tree.parentAtWork(args);
    requireRoom(parent, await this.tree.family(parent));
    return childProfile(findProfile(parent.spec.profile), args.delegation.profile).name;
  }

  async startChild({ child, chosen, ...request }: ArgsOf<'session.start_child'>): Promise<void> {
    if (await this.work.read(sessions, child)) return;
    await this.admitChild(request);
    const spec = childSpec(await this.tree.session(request.parent), request.delegation, chosen);
    await this.record(request.parent, { type: 'session.delegated', data: { child, lane: spec.lane } });
    await this.start(child, spec, request.delegation.task);
  }

  async directChild({ child, order, ...from }: ArgsOf<'session.direct_child'>): Promise<void> {
    await this.tree.parentAtWork(from);
    await (order === 'cancel' ? this.tellSession(child, { type: 'halt' }) : this.send({ session: child, ...order }));
  }

  async settleApproval({ session, run, approval, decision }: ArgsOf<'session.settle_approval'>): Promise<void> {
    const { state, events } = await this.work.decide(runs, run, { type: 'answer', approval, decision });
    const operation = state?.turn?.questions.find((question) => question.approval === approval)?.operation;
    if (events.length > 0 && operation?.kind === 'budget' && operation.limit === 'max_wall_seconds') {
      await this.record(session, { type: 'session.time_added', data: { ms: (decision.increase ?? 0) * 1000 } });
    }
    await this.follow(session);
  }

  async expireIdle({ session: id, after_turn }: ArgsOf<'session.expire_idle'>): Promise<void> {
    const { session } = await this.tree.load(id);
    if (!session.turn && session.last?.turn === after_turn) await this.tellRun(id, { type: 'stop', reason: 'idle' });
  }

  async expireLease(id: string, run: string): Promise<void> {
    await this.work.decide(runs, run, { type: 'expire' });
    await this.follow(id);
  }

  async reconcile({ session: id, run: named, abandon }: ArgsOf<'session.reconcile'>): Promise<void> {
    const run = await this.work.read(runs, named);
    if (run?.session !== id) {
      throw new HarnessError('not_found', `The session has no run "${named}". See "harness inspect ${id}".`);
    }
    if (run.phase === 'ended') return;
    if (run.phase !== 'lost') {
      throw new HarnessError('wrong_state', `That run is not lost. To end it, run "harness stop ${id}".`);
    }
    if (abandon) await this.tellRun(id, { type: 'settle', abandoned: true });
    else this.work.send(reaction('runner.attend', { run: named }, { runner: run.runner }));
  }

  /** Does all that is due for the session, then for each that the queue admits or evicts, and then for its parent. */
  async follow(id: string): Promise<void> {
    for (let steps = 0; steps < MAX_STEPS; steps++) {
      const { session, run } = await this.tree.load(id);
      const children = await this.tree.children(session, run);
      const step = nextStep(session, run, children, this.work.now_ms);
      if (step === undefined) {
        await this.schedule({ session: id, ...demandOf(session, run, children) });
        const [parent] = session.spec.ancestors;
        return parent === undefined ? undefined : this.follow(parent);
      }
      if (step === 'request_run') await this.requestRun(session, run);
      else if ('event' in step) await this.record(id, step.event);
      else if (run) await this.work.decide(runs, run.run, step.command);
    }
    throw new Error(`Session ${id} does not come to rest.`);
  }

  async schedule(report?: QueueCommand['report']): Promise<void> {
    const { events } = await this.work.decide(queue, QUEUE, { limits: this.options.limits, report });
    for (const { type, data } of events) {
      if (type === 'queue.evicted') await this.tellRun(data.session, { type: 'stop', reason: 'room' });
      if (type === 'queue.admitted') {
        await this.tellSession(data.session, { type: 'record', event: { type: 'session.slot_taken', data: {} } });
      }
    }
  }

  private async requestRun({ id, spec }: Session, last: Run | undefined): Promise<void> {
    const run = this.options.newId();
    const runner = last?.abandoned ? undefined : (last?.runner ?? spec.runner);
    await this.record(id, { type: 'session.run_requested', data: { run } });
    await this.work.decide(runs, run, {
      type: 'request',
      run,
      session: id,
      spec,
      runner,
      conversation: last?.conversation,
    });
  }

  private async record(id: string, event: SessionEvent): Promise<void> {
    await this.decide(id, { type: 'record', event });
    if (event.type === 'turn.ended') {
      const args = { session: id, after_turn: event.data.turn };
      this.work.send(reaction('session.expire_idle', args, { after_ms: this.options.idle_ms }));
    }
  }

  private async tellSession(id: string, command: SessionCommand): Promise<void> {
    await this.decide(id, command);
    await this.follow(id);
  }

  /** All are told before any is followed, so that the slot which one frees starts none of the others. */
  private async tellAll(all: Session[], command: SessionCommand): Promise<void> {
    const changed: string[] = [];
    for (const { id } of all) if ((await this.work.decide(sessions, id, command)).events.length > 0) changed.push(id);
    for (const id of changed) await this.follow(id);
  }

  /** No sub-agent works on after its parent's turn, so a session that is at rest spends nothing. */
  private async decide(id: string, command: SessionCommand): Promise<void> {
    const { state, events } = await this.work.decide(sessions, id, command);
    const over = events.some(({ type }) => type === 'turn.cancel_requested' || type === 'turn.ended');
    if (state && over) await this.tellAll(await this.tree.descendants(state), { type: 'halt' });
  }

  private async tellRun(id: string, command: RunCommand): Promise<void> {
    const { run } = await this.tree.load(id);
    if (run) await this.work.decide(runs, run.run, command);
    await this.follow(id);
  }
}
