import type { RuntimeStatus } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import manifest from 'harness-host/package.json' with { type: 'json' };

/** The host's own agent. It is part of the runner, so it has no bundle, and every host offers it whatever its registry. */
export const NATIVE = {
  id: 'native',
  wire: 'anthropic',
  bounds: { max_requests: 10_000, max_output_tokens: 10_000_000 },
} as const;

export function nativeStatus({ native_model, model }: Settings): RuntimeStatus {
  const backend_model = native_model ?? model;
  return {
    ...NATIVE,
    package: manifest.name,
    version: manifest.version,
    digest: null,
    driver: NATIVE.id,
    backend_model,
    model_frozen: false,
    wire_alias: backend_model.slice(backend_model.indexOf('/') + 1),
    ready: true,
    status: 'ready',
  };
}
