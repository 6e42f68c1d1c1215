import type { Readiness, RuntimeStatus } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { nativeStatus } from './native.js';
import { runtimeStatus } from './prepare.js';
import type { Registry } from './registry.js';

export type Proof = Pick<Readiness, 'executor' | 'probes' | 'problem' | 'warnings'>;

/** A runtime is ready only with both a verified bundle and a proven sandbox. */
export async function readinessOf(registry: Registry, proof: Proof, settings: Settings): Promise<Readiness> {
  const { problem } = proof;
  const all: RuntimeStatus[] = [];
  for (const runtime of registry.runtimes)
    all.push(await runtimeStatus(runtime, settings.runtime_root, settings.model));
  const runtimes = [...all, nativeStatus(settings)].map((found): RuntimeStatus =>
    problem && !found.problem ? { ...found, ready: false, status: 'probe_failed', problem } : found,
  );
  return { ...proof, registry: settings.registry ?? null, default_agent: settings.agent, runtimes };
}
