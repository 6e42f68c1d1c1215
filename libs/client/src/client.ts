import { routes, SIGN_IN_PATH, streams } from '@harness/contracts';
import type { InboxFrame, Input, OperationName, Output, Route, SessionFrame } from '@harness/contracts';
import { exchange, jsonOf, notAHost, requestOf, type Values } from './request.js';
import type { Transport } from './transport.js';
import { watch, type WatchOptions } from './watch.js';

type Operations = { [Name in OperationName]: (input: Input<Name>) => Promise<Output<Name>> };

/** Every method fails with a `HarnessError`. A write that has no `request_id` is given one. */
export interface Client extends Operations {
  /** The current proposal's patch, byte for byte. */
  downloadPatch(input: { session: string; digest?: string }): Promise<Uint8Array>;
  /** Trades a sign-in link's code for the owner's cookie. */
  signIn(code: string): Promise<void>;
  /** Delivers each stored event after `after` once and in order, however often the connection drops. */
  watchSession(input: { session: string; after?: number }, options: WatchOptions<SessionFrame>): Promise<void>;
  watchInbox(options: WatchOptions<InboxFrame>): Promise<void>;
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP to another machine. */
function newRequestId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

async function call(transport: Transport, route: Route, input: Values): Promise<unknown> {
  const request_id = route.method === 'GET' ? undefined : ((input.request_id as string | undefined) ?? newRequestId());
  const output = jsonOf(await exchange(transport, requestOf(route, { ...input, request_id }), request_id));
  if (output === undefined) throw notAHost(200);
  return output;
}

export function createClient(transport: Transport): Client {
  const operations = Object.fromEntries(
    Object.entries(routes).map(([name, route]) => [name, (input: Values) => call(transport, route, input)]),
  ) as unknown as Operations;

  return {
    ...operations,
    downloadPatch: async (input) => exchange(transport, requestOf(streams.patch, input)),
    async signIn(code) {
      await exchange(transport, requestOf({ method: 'POST', path: SIGN_IN_PATH }, { code }));
    },
    watchSession({ session, after = 0 }, options) {
      const stream = {
        path: () => requestOf(streams.session, { session, after }).path,
        probe: () => operations.get_session({ session, lines: 0 }),
      };
      const onFrame = (frame: SessionFrame): void => {
        // A prefix may stop being unique before the next connection.
        if (frame.kind === 'session') session = frame.session.session;
        if (frame.kind === 'event') {
          if (frame.event.seq <= after) return;
          after = frame.event.seq;
        }
        options.onFrame(frame);
      };
      return watch(transport, stream, { ...options, onFrame });
    },
    watchInbox(options) {
      const stream = { path: () => requestOf(streams.inbox, {}).path, probe: () => operations.list_approvals({}) };
      return watch(transport, stream, options);
    },
  };
}
