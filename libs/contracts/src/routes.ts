import type { Role } from './values.js';

export const API_PREFIX = '/api/v1';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** Under `API_PREFIX`. A `:name` part takes the argument of that name; the rest go in the query or the JSON body. */
  path: string;
  /** The least role that may call it. */
  role: Role;
  /** Where the gateway's own limit is too small. */
  max_body_bytes?: number;
}

/** Where each operation is served. Apart from the schemas, so that a client can load it without them. */
export const routes = {
  start_session: { method: 'POST', path: '/sessions', role: 'client' },
  exec_program: { method: 'POST', path: '/programs', role: 'client' },
  list_sessions: { method: 'GET', path: '/sessions', role: 'client' },
  get_session: { method: 'GET', path: '/sessions/:session', role: 'client' },
  send_message: { method: 'POST', path: '/sessions/:session/messages', role: 'client' },
  cancel_turn: { method: 'POST', path: '/sessions/:session/cancel', role: 'client' },
  stop_session: { method: 'POST', path: '/sessions/:session/stop', role: 'client' },
  read_events: { method: 'GET', path: '/sessions/:session/events', role: 'client' },
  read_proposal: { method: 'GET', path: '/sessions/:session/proposal', role: 'client' },
  request_apply: { method: 'POST', path: '/sessions/:session/proposal/request', role: 'client' },
  get_spend: { method: 'GET', path: '/spend', role: 'client' },
  get_readiness: { method: 'GET', path: '/readiness', role: 'client' },
  apply_proposal: { method: 'POST', path: '/sessions/:session/proposal/apply', role: 'owner' },
  reject_proposal: { method: 'POST', path: '/sessions/:session/proposal/reject', role: 'owner' },
  revert_proposal: { method: 'POST', path: '/sessions/:session/proposal/revert', role: 'owner' },
  reconcile: { method: 'POST', path: '/sessions/:session/reconcile', role: 'owner' },
  inspect: { method: 'GET', path: '/records/:id', role: 'owner' },
  list_approvals: { method: 'GET', path: '/approvals', role: 'owner' },
  approve: { method: 'POST', path: '/approvals/:approval/approve', role: 'owner' },
  deny: { method: 'POST', path: '/approvals/:approval/deny', role: 'owner' },
  set_key: { method: 'PUT', path: '/keys/:provider', role: 'owner' },
  remove_key: { method: 'DELETE', path: '/keys/:provider', role: 'owner' },
  import_personal: { method: 'PUT', path: '/personal/:source', role: 'owner', max_body_bytes: 32e6 },
  add_connector: { method: 'PUT', path: '/connectors/:name', role: 'owner', max_body_bytes: 48e6 },
  list_connectors: { method: 'GET', path: '/connectors', role: 'client' },
  search_connectors: { method: 'GET', path: '/connector-methods', role: 'client' },
  remove_connector: { method: 'DELETE', path: '/connectors/:name', role: 'owner' },
  list_library: { method: 'GET', path: '/library', role: 'client' },
  forget_library_entry: { method: 'DELETE', path: '/library/:name', role: 'owner' },
  create_token: { method: 'POST', path: '/tokens', role: 'owner' },
  list_tokens: { method: 'GET', path: '/tokens', role: 'owner' },
  revoke_token: { method: 'DELETE', path: '/tokens/:id', role: 'owner' },
  create_sign_in: { method: 'POST', path: '/sign-in-links', role: 'owner' },
} as const satisfies Record<string, Route>;

export type OperationName = keyof typeof routes;

/** The routes that do not answer with one JSON value. */
export const streams = {
  /** The current proposal's patch, byte for byte. Takes `digest` in the query. */
  patch: { method: 'GET', path: '/sessions/:session/proposal/patch', role: 'client' },
  /** A WebSocket of `SessionFrame`s. Takes `after`, a `seq`, in the query. */
  session: { method: 'GET', path: '/sessions/:session/stream', role: 'client' },
  /** A WebSocket of `InboxFrame`s. */
  inbox: { method: 'GET', path: '/approvals/stream', role: 'owner' },
} as const satisfies Record<string, Route>;

/** Takes `{code}`, from the fragment of a sign-in link (`/#code=…`), and sets the owner's cookie. */
export const SIGN_IN_PATH = '/sign-in';
