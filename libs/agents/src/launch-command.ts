import { HarnessError } from '@harness/contracts';
import { fillPlaceholders, HOST_ARCHITECTURE } from '@harness/runtimes';
import { MODEL_PORT, SANDBOX_HOME, SANDBOX_NODE, SANDBOX_RUNTIME, type Command } from '@harness/sandbox';
import type { AgentOptions } from './agent.js';

/** A runtime's own launch settings, with their placeholders filled in. A driver adds what depends on the run. */
export function launchCommand({
  runtime,
  model,
}: Pick<AgentOptions, 'runtime' | 'model'>): Required<Omit<Command, 'cwd'>> {
  const program = runtime.entry ?? runtime.binary?.[HOST_ARCHITECTURE];
  if (program === undefined) {
    throw new HarnessError('runtime_unavailable', `${runtime.id} has no binary for ${HOST_ARCHITECTURE}. Add one.`);
  }
  const fill = (text: string): string =>
    fillPlaceholders(text, {
      model_url: `http://127.0.0.1:${MODEL_PORT}`,
      api_key: 'no-key-in-the-sandbox',
      wire_alias: model,
      home: SANDBOX_HOME,
      runtime: SANDBOX_RUNTIME,
      node: SANDBOX_NODE,
    });
  const fillAll = (texts: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(texts).map(([key, text]) => [fill(key), fill(text)]));
  return {
    argv: [...(runtime.entry ? [SANDBOX_NODE] : []), `${SANDBOX_RUNTIME}/${program}`, ...runtime.args.map(fill)],
    env: fillAll(runtime.env),
    files: fillAll(runtime.files),
  };
}
