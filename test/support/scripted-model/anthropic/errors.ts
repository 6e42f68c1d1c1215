import type { ErrorReply } from '../script.js';

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

export const OVERLOADED = { status: 529, message: 'Overloaded' };

export function errorBody({ status, message }: ErrorReply): { type: 'error'; error: object; request_id: string } {
  const type = TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
  return { type: 'error', error: { type, message: message ?? `Scripted ${type}` }, request_id: 'req_scripted' };
}
