import { createContext, Script } from 'node:vm';
import { Ajv2020, type ErrorObject, type FuncKeywordDefinition } from 'ajv/dist/2020.js';
import type { Schema } from './definition.js';
import { PATTERN } from './schema-importer.js';

const CHECK_MS = 1000;
const MAX_PROBLEMS = 5;

const patternRule: FuncKeywordDefinition = {
  keyword: PATTERN,
  type: 'string',
  errors: false,
  error: { message: ({ schema }) => `must match ${schema}` },
  compile(pattern: string) {
    try {
      const expression = new RegExp(pattern, 'u');
      return (text: string) => expression.test(text);
    } catch {
      // A pattern in another language's syntax is left for the service to check.
      return () => true;
    }
  },
};

/** A schema's pattern may backtrack without end. Only a script's time limit can interrupt that. */
const timed = { script: new Script('job()'), context: createContext() };

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues;
  const place = instancePath.slice(1).replaceAll('/', '.') || 'the argument';
  return `${place} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`.slice(0, 300);
}

/** Compiles a schema into a function that says what is wrong with a value, if anything. */
export function argumentCheck(schema: Schema): (input: unknown) => string | undefined {
  const validate = new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    inlineRefs: false,
    keywords: [patternRule],
    code: { optimize: false },
  }).compile(schema);
  return (input) => {
    timed.context.job = () => validate(input);
    try {
      if (timed.script.runInContext(timed.context, { timeout: CHECK_MS })) return undefined;
    } catch {
      return 'it is too long or too deep to check against the schema';
    }
    return validate.errors?.slice(0, MAX_PROBLEMS).map(describe).join('; ');
  };
}
