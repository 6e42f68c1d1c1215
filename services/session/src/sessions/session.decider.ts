import { HarnessError, type SessionSpec } from '@harness/contracts';
import { row, type Aggregate, type Row } from '@harness/event-store';
import { sessionRows } from '@harness/read-models';
import { evolveSession, type Message, type Session, type SessionEvent } from './session.state.js';

const MAX_QUEUED_MESSAGES = 50;

export type SessionCommand =
  | { type: 'create'; session: string; spec: SessionSpec }
  /** `reconciled`: no run of the session is lost and unaccounted for. */
  | { type: 'send'; message: Message; interrupt: boolean; reconciled: boolean }
  | { type: 'cancel' }
  /** Cancels the turn, and lets no queued message start another. */
  | { type: 'halt' }
  /** `again`: it may have stopped before, but something under it has been woken since. */
  | { type: 'stop'; again: boolean }
  /** What `nextStep` or the queue has found to be due. */
  | { type: 'record'; event: SessionEvent };

function cancel({ turn }: Session): SessionEvent[] {
  return turn && !turn.cancelled ? [{ type: 'turn.cancel_requested', data: { turn: turn.turn } }] : [];
}

function dropQueued({ queued }: Session): SessionEvent[] {
  return queued.map(({ turn }) => ({ type: 'message.dropped', data: { turn } }));
}

function decide(command: SessionCommand, session: Session | undefined): SessionEvent[] {
  if (command.type === 'create') {
    return session ? [] : [{ type: 'session.created', data: { session: command.session, ...command.spec } }];
  }
  if (session === undefined) throw new HarnessError('not_found', 'There is no such session.');
  switch (command.type) {
    case 'send':
      if (session.held && !command.reconciled) {
        const next = `Run "harness reconcile ${session.id} --run-id ${session.run}", then send it again.`;
        throw new HarnessError('not_reconciled', `Its last sandbox is not yet confirmed stopped. ${next}`);
      }
      if (session.queued.length >= MAX_QUEUED_MESSAGES && !session.held) {
        const cause = `${MAX_QUEUED_MESSAGES} messages are already waiting for their turn.`;
        throw new HarnessError('queue_full', `${cause} Wait for them, or stop the session.`);
      }
      return [
        { type: 'message.queued', data: { ...command.message, first: command.interrupt || session.held } },
        ...(command.interrupt ? cancel(session) : []),
      ];
    case 'cancel':
      return cancel(session);
    case 'halt':
      return session.stop ? [] : [...dropQueued(session), ...cancel(session)];
    case 'stop': {
      const due = session.stop === undefined || (session.stop === 'stopped' && command.again);
      return [...dropQueued(session), ...(due ? [{ type: 'session.stop_requested', data: {} } as const] : [])];
    }
    case 'record':
      return [command.event];
  }
}

function project({ id, spec, created_ms, run, turn, last, queued, stop, worked_ms }: Session): Row {
  const parent = spec.ancestors[0] ?? null;
  return row(sessionRows, id, {
    root: spec.root,
    parent,
    run: run ?? null,
    listed: parent === null && stop !== 'stopped',
    created_ms,
    doc: { spec, run, turn: turn?.turn, last, queued_messages: queued.length, stop, worked_ms },
  });
}

export const sessions: Aggregate<Session | undefined, SessionCommand, SessionEvent> = {
  name: 'session',
  initial: undefined,
  decide,
  evolve: evolveSession,
  project: (session) => (session ? [project(session)] : []),
  place: (session) => session?.spec,
};
