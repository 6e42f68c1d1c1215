import type { Answer, Call } from './script.js';

/** A tool as the request declares it. */
export interface DeclaredTool {
  name: string;
  schema?: unknown;
}

/**
 * Words a call for a format with only plain functions, as a model would from the declarations: a namespaced tool goes by
 * the declared name that holds both parts, and freeform text goes into the tool's one parameter.
 */
export function asFunctionCall(
  { name, namespace, input }: Call,
  tools: DeclaredTool[],
): { name: string; input: object } {
  const tool = tools.find((each) =>
    namespace ? each.name.includes(namespace) && each.name.endsWith(name) : each.name === name,
  );
  const [parameter = 'input'] = Object.keys((tool?.schema as { properties?: object } | undefined)?.properties ?? {});
  return { name: tool?.name ?? name, input: typeof input === 'string' ? { [parameter]: input } : input };
}

/** A call's arguments as a stream carries them: an empty piece, then two that are not JSON by themselves. */
export function fragmentsOf(text: string): string[] {
  const middle = text.indexOf(':') + 1;
  return ['', text.slice(0, middle), text.slice(middle)];
}

/** `prompt` is all the input, cached or not. `reasoning` is the part of `output` that went on thinking. */
type Tokens = Required<NonNullable<Answer['usage']>> & { prompt: number; reasoning: number };

export function tokensOf({ usage, thinking }: Answer, limit?: number | null): Tokens {
  const { input = 100, output: wanted = 20, cache_write = 0, cache_write_1h = 0, cache_read = 0 } = usage ?? {};
  const output = Math.min(wanted, limit ?? Infinity);
  const prompt = input + cache_write + cache_write_1h + cache_read;
  const reasoning = thinking === undefined ? 0 : Math.floor(output / 4);
  return { input, output, cache_write, cache_write_1h, cache_read, prompt, reasoning };
}
