import { HarnessError, messageOf, type Failure } from '@harness/contracts';
import type { Log } from '@harness/platform';
import { HttpException } from '@nestjs/common';

/** Describes whatever ended an HTTP request: our own refusal, the server's, or a bug, which is logged. */
export function httpFailureOf(error: unknown, max_body_bytes: number, log: Log): Failure {
  if (error instanceof HarnessError) return error.toJSON();
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404) return { code: 'not_found', message: 'Nothing is served at this address.' };
  if (status === 413) return { code: 'too_large', message: `A request can have at most ${max_body_bytes} bytes.` };
  if (status !== undefined && status < 500) return { code: 'invalid_input', message: messageOf(error) };
  log.error({ err: error }, 'a request failed');
  return { code: 'internal', message: 'The host failed to answer. See "harness service logs".' };
}
