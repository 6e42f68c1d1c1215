import { conversationOf, textsIn, type Entry } from '../conversation.js';
import { openai } from '../openai.js';
import { refuseIf, roughTokens, validate, type Provider } from '../provider.js';
import { isSealed } from '../signatures.js';
import { sendStream, wholeResponse } from './reply.js';
import { responsesBody, toolsOf, type Item, type ResponsesBody } from './schema.js';

function checkItems({ input, store }: ResponsesBody): void {
  const open = new Map<string, string>();
  for (const item of input) {
    if (item.type === 'function_call' || item.type === 'custom_tool_call')
      open.set(item.call_id, `${item.type}_output`);
    else if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
      refuseIf(
        open.get(item.call_id) !== item.type,
        `No tool call found for ${item.type} with call_id ${item.call_id}.`,
      );
      open.delete(item.call_id);
    } else if (item.type === 'reasoning') {
      const sealed = item.encrypted_content;
      refuseIf(
        !sealed && store === false,
        `Item with id '${item.id}' not found. Items are not persisted when \`store\` is false.`,
      );
      refuseIf(sealed && !isSealed('responses', sealed), 'The encrypted content could not be verified.');
    }
  }
  refuseIf(open.size, `No tool output found for function call ${[...open.keys()].join(', ')}.`);
}

function checkOptions(body: ResponsesBody): void {
  const { model, reasoning, tool_choice: choice } = body;
  const tools = toolsOf(body);
  refuseIf(choice === 'required' && tools.length === 0, "Tool choice 'required' must be specified with 'tools'.");
  refuseIf(
    typeof choice === 'object' && !tools.some(({ name }) => name === choice.name),
    "Tool choice not found in 'tools'.",
  );
  refuseIf(
    model.startsWith('gpt-4') && reasoning?.effort,
    "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
  );
  const reasons = /^(o\d|gpt-[5-9])/.test(model) && reasoning?.effort !== 'none';
  for (const name of ['temperature', 'top_p'] as const)
    refuseIf(reasons && (body[name] ?? 1) !== 1, `Unsupported parameter: '${name}' is not supported with this model.`);
}

function entriesOf(item: Item): Entry[] {
  if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output')
    return [{ result: textsIn(item.output) }];
  if (item.type !== 'message') return item.type === 'additional_tools' ? [] : ['model'];
  if (item.role === 'assistant') return ['model'];
  return item.role === 'user' ? [{ typed: textsIn(item.content) }] : [];
}

export const responses: Provider = {
  ...openai,
  format: 'responses',
  route: /^\/v1\/responses(\/input_tokens)?(\?|$)/,
  read(json, url) {
    const body = validate(responsesBody, json);
    checkItems(body);
    checkOptions(body);
    if (url.includes('/input_tokens'))
      return { counted: { object: 'response.input_tokens', input_tokens: roughTokens(json) } };
    return {
      conversation: conversationOf(body.input.flatMap(entriesOf), toolsOf(body)),
      streamed: body.stream ?? false,
      whole: (answer) => wholeResponse(body, answer),
      stream: (response, answer) => sendStream(response, body, answer),
    };
  },
};
