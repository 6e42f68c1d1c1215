import { errorStatus, type ErrorCode, type TurnOutcome } from '@harness/contracts';

/** Scripts rely on these. docs/cli.md lists them. */
export const EXIT = {
  ok: 0,
  failure: 1,
  bad_input: 2,
  no_host: 3,
  not_allowed: 4,
  not_found: 5,
  conflict: 6,
  turn_failed: 7,
  outcome_unknown: 8,
  cancelled: 130,
} as const;

const BY_STATUS: Partial<Record<number, number>> = {
  400: EXIT.bad_input,
  401: EXIT.not_allowed,
  403: EXIT.not_allowed,
  404: EXIT.not_found,
  409: EXIT.conflict,
  410: EXIT.conflict,
  413: EXIT.bad_input,
  503: EXIT.no_host,
};

export function exitCodeOf(code: ErrorCode): number {
  return code === 'outcome_unknown' ? EXIT.outcome_unknown : (BY_STATUS[errorStatus[code]] ?? EXIT.failure);
}

export const EXIT_BY_OUTCOME: Record<TurnOutcome, number> = {
  completed: EXIT.ok,
  cancelled: EXIT.cancelled,
  stopped: EXIT.cancelled,
  failed: EXIT.turn_failed,
  unknown: EXIT.outcome_unknown,
};
