import { Validator } from '@cfworker/json-schema';
import type { CatalogueEntry, Json, JsonSchema } from './catalogue.js';

const PROBLEMS_SHOWN = 5;
const validators = new WeakMap<JsonSchema, Validator>();

const isRecord = (value: Json | undefined): value is Record<string, Json> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Makes one input of a call's arguments. JSON turns an `undefined` argument into null, so null means left out. */
export function inputOf({ parameters = [], input_schema }: CatalogueEntry, args: Json[]): Json {
  const [first] = parameters;
  if (first === undefined) return args[0] ?? {};
  const firstType = (input_schema.properties as Record<string, JsonSchema> | undefined)?.[first]?.type;
  // `files.read({ path })` can only mean the whole input.
  if (args.length === 1 && isRecord(args[0]) && firstType && ![firstType].flat().includes('object')) return args[0];
  const rest = args[parameters.length];
  const named = parameters.map((name, n) => [name, args[n] ?? null] as const).filter(([, value]) => value !== null);
  return { ...(isRecord(rest) ? rest : {}), ...Object.fromEntries(named) };
}

/** Says what is wrong with a call, if anything is. */
export function inputProblem(entry: CatalogueEntry, args: Json[], input: Json): string | undefined {
  const count = entry.parameters?.length ?? 0;
  const surplus = args.slice(count).some((arg, n) => arg !== null && (n > 0 || (count > 0 && !isRecord(arg))));
  if (surplus) return `It takes (${[...(entry.parameters ?? []), '{ fields }'].join(', ')}).`;
  try {
    // The validator marks the schema that it is given.
    const validator =
      validators.get(entry.input_schema) ?? new Validator(structuredClone(entry.input_schema), '2020-12');
    validators.set(entry.input_schema, validator);
    const { valid, errors } = validator.validate(input);
    if (valid) return undefined;
    const causes = errors.filter(({ keyword }) => !['properties', 'items', '$ref', 'false'].includes(keyword));
    return (causes.length > 0 ? causes : errors)
      .slice(0, PROBLEMS_SHOWN)
      .map(({ instanceLocation, error }) => `input${instanceLocation.slice(1).replaceAll('/', '.')}: ${error}`)
      .join(' ');
  } catch (error) {
    return `The tool's own schema cannot be used: ${String(error).split('\n')[0]}`;
  }
}
