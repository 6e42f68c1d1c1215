import { Bus } from '@harness/bus';
import { API_PREFIX, operations, streams, type Delta, type InboxFrame, type SessionFrame } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { timelineQuery, type ReadTimeline } from '@harness/read-models';
import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { AccessService } from '../access/access.service.js';
import { ApprovalOperations } from '../operations/approval.operations.js';
import { ChangesService, INBOX } from '../operations/changes.js';
import { parseCall } from '../operations/operations.service.js';
import { SessionOperations } from '../operations/session.operations.js';

const BATCH_EVENTS = 200;
/** A reader this far behind misses deltas, and gets their text with the completed item. */
const MAX_BUFFERED_BYTES = 2 ** 20;
const CHECK_MS = 5000;

type SessionRequest = FastifyRequest<{ Params: { session: string }; Querystring: { after?: string } }>;

/** Resolves once the frame has left, so that a slow reader slows only its own stream. */
function send(socket: WebSocket, frame: SessionFrame | InboxFrame): Promise<unknown> {
  return new Promise((sent) => socket.send(JSON.stringify(frame), sent));
}

/** The WebSockets. Stored events are always read from Postgres by cursor; the bus only says when to look. */
@Injectable()
export class StreamRoutes {
  private readonly readTimeline: ReadTimeline;

  constructor(
    private readonly sessions: SessionOperations,
    private readonly approvals: ApprovalOperations,
    private readonly changes: ChangesService,
    private readonly access: AccessService,
    private readonly bus: Bus,
    store: EventStore,
  ) {
    this.readTimeline = timelineQuery(store.database, 'whole');
  }

  register(fastify: FastifyInstance): void {
    const { session, inbox } = streams;
    fastify.get(
      API_PREFIX + session.path,
      // A wrong session or cursor is refused before the upgrade, with its HTTP status.
      {
        websocket: true,
        config: { role: session.role },
        preValidation: (request: SessionRequest) => this.locate(request),
      },
      (socket, request) => this.serve(socket, request, (signal) => this.streamSession(socket, request, signal)),
    );
    fastify.get(API_PREFIX + inbox.path, { websocket: true, config: { role: inbox.role } }, (socket, request) =>
      this.serve(socket, request, (signal) => this.streamInbox(socket, signal)),
    );
  }

  /** A stream ends with its reader, with the token that opened it, and on any failure; the client then reconnects. */
  private async serve(
    socket: WebSocket,
    request: FastifyRequest,
    stream: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const closed = new AbortController();
    const check = setInterval(() => void this.access.identify(request).catch(() => socket.terminate()), CHECK_MS);
    socket.once('close', () => closed.abort());
    await stream(closed.signal).catch(() => socket.terminate());
    clearInterval(check);
  }

  private async locate({
    params,
    query,
    caller,
  }: SessionRequest): Promise<{ id: string; root: string; after: number }> {
    const given = { session: params.session, after: Number(query.after ?? 0) };
    const [{ session, after }] = parseCall(operations.read_events.input, given, { caller });
    return { ...(await this.sessions.queries.find(session)), after };
  }

  private async streamSession(socket: WebSocket, request: SessionRequest, signal: AbortSignal): Promise<void> {
    const { id, root, after: from } = await this.locate(request);
    const stopListening = this.bus.listen<Delta>(root, (delta) => {
      if (socket.bufferedAmount < MAX_BUFFERED_BYTES) socket.send(JSON.stringify({ kind: 'delta', delta }));
    });
    let after = from;
    let shown: string | undefined;
    try {
      for await (const _change of this.changes.watch({ topic: root, everything: true, signal })) {
        // Read first, and sent last, so that it never speaks of events that the reader has not had.
        const session = await this.sessions.queries.view(id, 0);
        while (after < session.seq && !signal.aborted) {
          const rows = await this.readTimeline(root, after, Math.min(BATCH_EVENTS, session.seq - after));
          await Promise.all(rows.map(({ event }) => send(socket, { kind: 'event', event })));
          after += rows.length;
        }
        if (shown !== (shown = JSON.stringify(session))) await send(socket, { kind: 'session', session });
      }
    } finally {
      stopListening();
    }
  }

  private async streamInbox(socket: WebSocket, signal: AbortSignal): Promise<void> {
    let shown: string | undefined;
    for await (const _change of this.changes.watch({ topic: INBOX, signal })) {
      const { approvals } = await this.approvals.list(false);
      if (shown !== (shown = approvals.map(({ id }) => id).join())) await send(socket, { kind: 'inbox', approvals });
    }
  }
}
