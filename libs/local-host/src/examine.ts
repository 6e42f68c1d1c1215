import { HarnessError, type Readiness } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { readinessOf, Registry } from '@harness/runtimes';
import { createExecutor, proveExecutor } from '@harness/sandbox';
import { createHome } from './home.js';

/** What a runner would find if it started now with these settings. */
export async function examineHere(settings: Settings): Promise<Readiness> {
  if (process.platform === 'darwin') {
    throw new HarnessError('not_running', 'On macOS only a running host can tell. Start it with `npm start`.');
  }
  const registry = Registry.load(settings.registry);
  await createHome(settings.home);
  return readinessOf(registry, await proveExecutor(createExecutor(settings), settings), settings);
}
