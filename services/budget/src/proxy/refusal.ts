import type { ProxyRefusal } from '@harness/contracts';

/** A request that the proxy answers with an error, and with word to the runner of what that means for the turn. */
export class Refusal extends Error {
  constructor(
    readonly refusal: ProxyRefusal,
    /** The provider's own, when it is worth passing on. */
    readonly provider: { status?: number; retry_after_ms?: number } = {},
  ) {
    super(refusal.failure.message);
  }
}
