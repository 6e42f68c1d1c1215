import type { Settings } from '@harness/platform';
import { BubblewrapExecutor } from './bubblewrap/bubblewrap-executor.js';
import type { Executor } from './sandbox.js';

export function createExecutor(settings: Settings): Executor {
  return new BubblewrapExecutor(settings);
}
