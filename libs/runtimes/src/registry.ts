import { HarnessError, type Profile } from '@harness/contracts';
import { claudeAcp } from './claude-acp.js';
import type { Runtime } from './runtime.js';

export function listRuntimes(): Runtime[] {
  return [claudeAcp];
}

export function findRuntime(id: string): Runtime {
  const runtime = listRuntimes().find((known) => known.id === id);
  if (runtime) return runtime;
  const ids = listRuntimes().map((known) => known.id);
  throw new HarnessError('unknown_agent', `There is no agent ${JSON.stringify(id)}. Use one of: ${ids.join(', ')}.`);
}

/** Exactly the tools that the model may be offered. */
export function toolNames(runtime: Runtime, profile: Profile): string[] {
  return Object.entries(runtime.tools).flatMap(([name, kind]) => (profile.tools.includes(kind) ? name : []));
}
