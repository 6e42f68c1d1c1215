/** Every failure that a caller can meet, with its HTTP status. */
export const errorStatus = {
  invalid_input: 400,
  empty_task: 400,
  unknown_agent: 400,
  unknown_profile: 400,
  unsupported_profile: 400,
  unknown_model: 400,
  unpriced_model: 400,
  folder_missing: 400,
  folder_not_allowed: 400,
  folder_too_large: 400,
  folder_unreadable: 400,
  ambiguous_id: 400,
  no_key: 400,
  invalid_settings: 400,
  unauthorized: 401,
  budget_exhausted: 402,
  bound_reached: 402,
  forbidden: 403,
  not_found: 404,
  no_proposal: 404,
  request_id_reused: 409,
  already_decided: 409,
  digest_mismatch: 409,
  conflict: 409,
  wrong_state: 409,
  not_reconciled: 409,
  stale_epoch: 409,
  port_taken: 409,
  already_running: 409,
  expired: 410,
  too_large: 413,
  program_failed: 422,
  queue_full: 429,
  internal: 500,
  draft_missing: 500,
  draft_unstable: 500,
  missing_program: 500,
  runtime_unavailable: 500,
  sandbox_failed: 500,
  run_lost: 500,
  agent_failed: 502,
  connector_failed: 502,
  invalid_key: 502,
  provider_error: 502,
  not_running: 503,
  not_ready: 503,
  unavailable: 503,
  agent_timeout: 504,
  outcome_unknown: 504,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** A failure as it is stored and sent. The message names the cause and the next step. */
export interface Failure {
  code: ErrorCode;
  message: string;
  /** The files that a `conflict` is about. */
  paths?: string[];
  /** The id with which to ask again after `outcome_unknown`. */
  request_id?: string;
}

/** An expected failure. Anything else that is thrown is a bug or an outage. */
export class HarnessError extends Error {
  override readonly name = 'HarnessError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Omit<Failure, 'code' | 'message'> = {},
  ) {
    super(message);
  }

  static from({ code, message, ...details }: Failure): HarnessError {
    return new HarnessError(code, message, details);
  }

  toJSON(): Failure {
    return { code: this.code, message: this.message, ...this.details };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Describes any thrown value as a failure, under `code` if it has none of its own. */
export function failureOf(error: unknown, code: ErrorCode = 'internal'): Failure {
  return error instanceof HarnessError ? error.toJSON() : { code, message: messageOf(error) };
}

/** Whether the same command may succeed a moment later, with nothing put right. */
export function mayPass({ code }: Failure): boolean {
  return code === 'internal' || code === 'unavailable' || code === 'queue_full';
}
