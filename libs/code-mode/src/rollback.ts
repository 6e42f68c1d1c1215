import type { Json } from './catalogue.js';
import { callsOf, type Call, type Journal, type JournaledCall } from './journal.js';

export interface RollbackResult {
  index: number;
  path: string;
  /** An `unknown` call has no result to undo it by, so it is left alone. */
  status: 'undone' | 'failed' | 'no_inverse' | 'unknown';
  message?: string;
}

/** Gives the action that undoes a call which returned `value`, or nothing if the call has no inverse. */
export type InverseOf = (call: Call, value: Json | undefined) => (() => Promise<unknown>) | undefined;

/** The calls that took effect or may have, newest first by when each was last heard of. */
export function rollbackOrder(journal: Journal): JournaledCall[] {
  const calls = callsOf(journal);
  const newestFirst = new Set(journal.map((entry) => entry.index).reverse());
  return [...newestFirst]
    .flatMap((index) => calls.get(index) ?? [])
    .filter(({ effect, started, outcome }) => {
      if (effect === 'read_only') return false;
      return outcome ? outcome.status === 'ok' || ['unknown', 'too_large'].includes(outcome.error.code) : started;
    });
}

/** Undoes a program's calls one at a time. An inverse that throws is reported, and the rest still run. */
export async function rollBack(journal: Journal, inverseOf: InverseOf): Promise<RollbackResult[]> {
  const results: RollbackResult[] = [];
  for (const call of rollbackOrder(journal)) {
    results.push({ index: call.index, path: call.path, ...(await undo(call, inverseOf)) });
  }
  return results;
}

async function undo(call: JournaledCall, inverseOf: InverseOf): Promise<Pick<RollbackResult, 'status' | 'message'>> {
  if (call.outcome?.status !== 'ok') return { status: 'unknown' };
  try {
    const inverse = inverseOf(call, call.outcome.value);
    await inverse?.();
    return { status: inverse ? 'undone' : 'no_inverse' };
  } catch (error) {
    return { status: 'failed', message: error instanceof Error ? error.message : String(error) };
  }
}
