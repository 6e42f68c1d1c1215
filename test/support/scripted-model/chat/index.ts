import { conversationOf, textsIn, type Entry } from '../conversation.js';
import { openai } from '../openai.js';
import { refuseIf, validate, type Provider } from '../provider.js';
import { sendStream, wholeCompletion } from './reply.js';
import { chatBody, type ChatBody, type Message } from './schema.js';

function checkMessages(messages: Message[]): void {
  let open = new Set<string>();
  for (const message of [...messages, undefined]) {
    if (message?.role === 'tool') {
      refuseIf(
        !open.delete(message.tool_call_id),
        "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
      );
      continue;
    }
    refuseIf(
      open.size,
      `An assistant message with 'tool_calls' must be followed by tool messages for: ${[...open].join(', ')}`,
    );
    open = new Set(message?.role === 'assistant' ? message.tool_calls?.map(({ id }) => id) : []);
  }
}

function checkOptions(body: ChatBody): void {
  for (const name of ['tool_choice', 'parallel_tool_calls'] as const)
    refuseIf(body[name] !== undefined && !body.tools, `'${name}' is only allowed when 'tools' are specified.`);
  refuseIf(body.stream_options && !body.stream, "'stream_options' is only allowed when 'stream' is enabled.");
  refuseIf(
    body.max_tokens && body.max_completion_tokens,
    "'max_tokens' and 'max_completion_tokens' cannot both be set.",
  );
}

function entriesOf(message: Message): Entry[] {
  if (message.role === 'assistant') return ['model'];
  if (message.role === 'tool') return [{ result: textsIn(message.content) }];
  return message.role === 'user' ? [{ typed: textsIn(message.content) }] : [];
}

export const chat: Provider = {
  ...openai,
  format: 'chat',
  route: /^\/v1\/chat\/completions(\?|$)/,
  read(json) {
    const body = validate(chatBody, json);
    checkMessages(body.messages);
    checkOptions(body);
    return {
      conversation: conversationOf(body.messages.flatMap(entriesOf), body.tools?.map((tool) => tool.function) ?? []),
      streamed: body.stream ?? false,
      whole: (answer) => wholeCompletion(body, answer),
      stream: (response, answer) => sendStream(response, body, answer),
    };
  },
};
