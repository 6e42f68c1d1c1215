import { HarnessError, MAX_MESSAGE_CHARS, type ExecReport, type Output } from '@harness/contracts';
import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { connect } from '../connection/connect.js';
import { resultOf, type Tools } from './serve-tools.js';

/** Under the minute after which MCP clients give up. */
const WAIT_SECONDS = 30;

const search = z.strictObject({
  query: z.string().max(500).default('').describe('A few words on what to do, or the name of a connector or a method.'),
});
const execute = z.strictObject({
  code: z.string().max(MAX_MESSAGE_CHARS).optional().describe('The program.'),
  session: z.string().optional().describe('In place of `code`: fetches the outcome of a program that had not ended.'),
  request_id: z.string().optional().describe('Any unique text. Repeating it does not run the program again.'),
});

function tool(name: string, input: z.ZodObject, readOnlyHint: boolean, description: string): Tool {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { name, description, inputSchema: schema as Tool['inputSchema'], annotations: { readOnlyHint } };
}

const LIST = [
  tool(
    'search',
    search,
    true,
    "Finds methods of the user's connectors (MCP servers and web APIs), and gives their TypeScript declarations. " +
      'With no query it names the connectors.',
  ),
  tool(
    'execute',
    execute,
    false,
    'Runs TypeScript with top-level await and return, in which each connector is a global: ' +
      '`return (await shop.listOrders({ customer: "Ada" })).length`. Find methods with search first. Only the result and ' +
      'console.log come back. There is no import or fetch. A call that is not read-only waits for the user.',
  ),
];

function parse<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(input);
  if (error) throw new HarnessError('invalid_input', z.prettifyError(error));
  return data;
}

async function stateOf({ code, session, request_id }: z.output<typeof execute>): Promise<Output<'exec_program'>> {
  const client = connect('client');
  if (code !== undefined && session === undefined)
    return client.exec_program({ code, profile: 'connectors', wait_seconds: WAIT_SECONDS, request_id });
  if (code !== undefined || session === undefined)
    throw new HarnessError('invalid_input', 'Give either code or session.');
  const { answer, ...state } = await client.get_session({ session, wait_seconds: WAIT_SECONDS, lines: 0 });
  if (answer && !answer.startsWith('{"result":'))
    throw new HarnessError('not_found', `${session} is not a session that execute started.`);
  return { ...state, result: null, logs: [], ...(answer && (JSON.parse(answer) as ExecReport)) };
}

function outcomeOf({ session, status, result, logs, error, waiting }: Output<'exec_program'>): Record<string, unknown> {
  if (status === 'idle') return { session, status: 'completed', result, logs };
  if (!['queued', 'running', 'waiting'].includes(status))
    return { session, status, logs, error: error ?? { code: 'wrong_state', message: `The program was ${status}.` } };
  const first = waiting ? `Ask the user to answer at ${waiting.url}: only they can. Then call` : 'Call';
  const next = `${first} execute with {"session": "${session}"} for the outcome. Do not send the code again.`;
  return { session, status, waiting, next };
}

/** The connectors as two tools, however many methods they have. */
export const codeTools: Tools = {
  list: () => Promise.resolve(LIST),
  async call(name, input) {
    if (name === 'execute') return resultOf(outcomeOf(await stateOf(parse(execute, input))));
    if (name !== 'search') throw new HarnessError('not_found', 'The tools are search and execute.');
    const { text } = await connect('client').search_connectors(parse(search, input));
    return { content: [{ type: 'text', text }] };
  },
};
