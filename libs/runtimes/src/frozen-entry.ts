import { BUILT_IN } from './built-in.js';
import { runtimeSchema, wireAlias, type Runtime, type RuntimeEntry } from './runtime.js';

export type FrozenEntry = Partial<RuntimeEntry> & { target?: string };

/**
 * A registry entry that holds a runtime to one bundle and one model. It leaves out what it shares with the built-in pin
 * of its package, so that a later host can mend those launch settings.
 */
export function frozenEntry(runtime: Runtime, digest: string, backend_model: string): FrozenEntry {
  const { id, version, bounds } = runtime;
  const pins = BUILT_IN.filter((pin) => pin.package === runtime.package).map((pin) => runtimeSchema.parse(pin));
  const pin = pins.find((known) => known.version === version) ?? pins[0];
  const own = Object.entries(runtime).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(pin?.[key as keyof Runtime]),
  );
  const frozen = { digest, backend_model, wire_alias: wireAlias(runtime, backend_model), bounds };
  return { id, target: pin?.id, package: runtime.package, version, ...Object.fromEntries(own), ...frozen };
}
