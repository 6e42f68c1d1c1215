import { HarnessError } from '@harness/contracts';
import { z } from 'zod';
import { defineTool, type HostTool } from '../tools/host-tool.js';
import { resultText } from './method-tools.js';

const MAX_LISTED_TOOLS = 30;
const MAX_LISTED_CHARS = 30_000;
/** Providers take 64 characters, of which an agent's own prefix takes up to 14. */
const MAX_NAME_CHARS = 50;

const OWN_SEARCH = { name: 'connectors', method: 'search', address: 'the host', target: 'search', read_only: true };

/** A provider refuses the whole model request for one tool that it does not like. */
function suitsEveryProvider({ name, input_schema }: HostTool): boolean {
  return (
    name.length <= MAX_NAME_CHARS &&
    !('anyOf' in input_schema || 'allOf' in input_schema || 'enum' in input_schema) &&
    Object.keys(input_schema.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key)) &&
    !/"(\$ref|prefixItems)":/.test(JSON.stringify(input_schema))
  );
}

function fitsInPrompt(methods: HostTool[]): boolean {
  if (methods.length > MAX_LISTED_TOOLS || !methods.every(suitsEveryProvider)) return false;
  return (
    JSON.stringify(methods.map(({ description, input_schema }) => [description, input_schema])).length <=
    MAX_LISTED_CHARS
  );
}

/**
 * An external agent has each of its tools in every prompt. So it gets a few methods as a tool each, and any larger
 * catalogue as two tools, whose calls are checked and judged as the method's own.
 */
export function externalTools(methods: HostTool[], search: (query: string) => string): HostTool[] {
  if (fitsInPrompt(methods)) return methods;
  const names = new Set(methods.map(({ path }) => path.slice(0, path.indexOf('.'))));
  return [
    defineTool({
      name: 'search_connectors',
      path: 'connectors.search',
      kind: 'connector',
      effect: 'read_only',
      description: `Finds methods of the user's connectors (${[...names].join(', ')}), with their types. Call them with call_connector.`,
      input: { query: z.string().min(1).max(500).describe('A few words on what to do, or the name of a method.') },
      plan: async ({ query }) => ({ connector: OWN_SEARCH, execute: async () => search(query) }),
    }),
    defineTool({
      name: 'call_connector',
      path: 'connectors.call',
      kind: 'connector',
      effect: 'once',
      description: 'Calls a method that search_connectors found. The user is asked first, unless it only reads.',
      input: {
        method: z.string().max(200).describe('As CONNECTOR.METHOD.'),
        arguments: z.looseObject({}).default({}),
      },
      text: resultText,
      async plan({ method, arguments: input }, draft) {
        const tool = methods.find(({ path }) => path === method);
        if (tool) return tool.plan(input, draft);
        throw new HarnessError('not_found', `There is no method ${method}. Find one with search_connectors.`);
      },
    }),
  ];
}
