import { HarnessError } from '@harness/contracts';
import { BUILT_IN } from './built-in.js';
import { NATIVE } from './native.js';
import { readRegistryFile } from './registry-file.js';
import { modelName, runtimeSchema, type Runtime } from './runtime.js';

/** The runtimes that a host offers. */
export class Registry {
  constructor(readonly runtimes: Runtime[]) {}

  /** The file's runtimes, or the built-in pins if there is no file. Throws `invalid_settings`. */
  static load(file?: string): Registry {
    return new Registry(file === undefined ? BUILT_IN.map((pin) => runtimeSchema.parse(pin)) : readRegistryFile(file));
  }

  find(id: string): Runtime {
    const runtime = this.runtimes.find((known) => known.id === id);
    if (runtime) return runtime;
    const ids = [...this.runtimes, NATIVE].map((known) => known.id);
    throw new HarnessError('unknown_agent', `There is no agent ${JSON.stringify(id)}. Use one of: ${ids.join(', ')}.`);
  }

  /** What can be installed and frozen: one of these runtimes, or a built-in pin that is not yet among them. */
  findTarget(id: string): Runtime {
    if (id === NATIVE.id)
      throw new HarnessError(
        'invalid_input',
        'The native agent is part of the host, and has no bundle. Name another agent.',
      );
    const others = Registry.load().runtimes.filter((pin) => !this.runtimes.some((known) => known.id === pin.id));
    return new Registry([...this.runtimes, ...others]).find(id);
  }
}

/** A built-in pin. */
export function findRuntime(id: string): Runtime {
  return Registry.load().find(id);
}

/** The model that a task gets. An entry that freezes its backend model works with no other. */
export function chooseModel(
  { id, backend_model }: Pick<Runtime, 'id' | 'backend_model'>,
  asked: string | undefined,
  fallback: string,
): string {
  const model = asked ?? backend_model ?? fallback;
  if (!modelName.safeParse(model).success) {
    throw new HarnessError('unknown_model', `${JSON.stringify(model)} is not a model's name. Give PROVIDER/MODEL.`);
  }
  if (model === (backend_model ?? model)) return model;
  throw new HarnessError(
    'invalid_input',
    `The registry freezes ${id} to the model ${backend_model}, so it cannot use ${model}. ` +
      'Start a task with no model, or add a registry entry for that one.',
  );
}
