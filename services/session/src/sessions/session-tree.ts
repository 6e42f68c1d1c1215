import { HarnessError } from '@harness/contracts';
import type { Work } from '@harness/event-store';
import { runs, turnInFlight, type Run } from '@harness/runs';
import type { Family } from './child-spec.js';
import { atRest, type Children } from './next-step.js';
import { sessions } from './session.decider.js';
import type { Session } from './session.state.js';

/** Reads sessions and their relatives within one unit of work. */
export class SessionTree {
  constructor(private readonly work: Work) {}

  async session(id: string): Promise<Session> {
    const session = await this.work.read(sessions, id);
    if (session === undefined) throw new HarnessError('not_found', `There is no session "${id}".`);
    return session;
  }

  async load(id: string): Promise<{ session: Session; run?: Run }> {
    const session = await this.session(id);
    return { session, run: session.run === undefined ? undefined : await this.work.read(runs, session.run) };
  }

  /** A session directs its children only during the turn that asked to, so a late request does nothing. */
  async parentAtWork({ parent, turn }: { parent: string; turn: string }): Promise<Session> {
    const session = await this.session(parent);
    if (session.turn?.turn === turn && !session.turn.cancelled && !session.stop) return session;
    throw new HarnessError('wrong_state', 'The turn is over.');
  }

  /** Each one comes before its own parent. */
  async descendants({ children }: Session): Promise<Session[]> {
    const found: Session[] = [];
    for (const id of children) {
      const child = await this.session(id);
      found.push(...(await this.descendants(child)), child);
    }
    return found;
  }

  async family(parent: Session): Promise<Family> {
    const all = await this.descendants(await this.session(parent.spec.root));
    return {
      in_tree: all.length,
      at_work: all.filter(({ id, turn }) => turn && parent.children.includes(id)).length,
    };
  }

  /** Reads only those that the session's next step can depend on. */
  async children(session: Session, run: Run | undefined): Promise<Children> {
    const busy = new Set<string>();
    for (const id of new Set(Object.values(turnInFlight(run)?.waits ?? {}).flat())) {
      const child = await this.load(id);
      if (!atRest(child.session, child.run)) busy.add(id);
    }
    const below = session.stop === 'stopping' ? await this.descendants(session) : [];
    return { busy, stopping: below.some(({ stop }) => stop === 'stopping') };
  }
}
