import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;
let sliceEnd = 0;

/**
 * Awaited in each round of a long loop, gives the event loop a turn every few milliseconds. Such loops use the
 * synchronous file calls, which cost a fraction of a trip through the thread pool.
 */
export async function pace(): Promise<void> {
  if (performance.now() < sliceEnd) return;
  await setImmediate();
  sliceEnd = performance.now() + SLICE_MS;
}
