import { conversationOf, textsIn, type Entry } from '../conversation.js';
import { ApiError, refuseIf, roughTokens, validate, type Provider } from '../provider.js';
import { errorBody, OVERLOADED } from './errors.js';
import { sendStream, wholeMessage } from './reply.js';
import { checkConversation, checkSampling } from './rules.js';
import { countBody, messagesBody, type Message } from './schema.js';

function entriesOf({ role, content }: Message): Entry[] {
  if (role !== 'user') return role === 'assistant' ? ['model'] : [];
  const results = content.filter((block) => block.type === 'tool_result');
  return [
    ...results.map((block) => ({ result: textsIn(block.content), is_error: block.is_error })),
    { typed: textsIn(content) },
  ];
}

export const anthropic: Provider = {
  format: 'anthropic',
  route: /^\/v1\/messages(\/count_tokens)?(\?|$)/,
  overloaded: OVERLOADED,
  errorBody,
  authenticate(headers, key) {
    if (headers['x-api-key'] !== key) throw new ApiError(401, 'invalid x-api-key');
    refuseIf(
      !['2023-06-01', '2026-10-21'].includes(String(headers['anthropic-version'])),
      'anthropic-version: header is required, and must be a valid version',
    );
  },
  read(json, url, headers) {
    if (url.includes('/count_tokens')) {
      checkConversation(validate(countBody, json));
      return { counted: { input_tokens: roughTokens(json) } };
    }
    const body = validate(messagesBody, json);
    checkConversation(body);
    checkSampling(body, String(headers['anthropic-beta']));
    return {
      conversation: conversationOf(body.messages.flatMap(entriesOf), body.tools),
      streamed: body.stream ?? false,
      whole: (answer) => wholeMessage(body, answer),
      stream: (response, answer) => sendStream(response, body, answer),
    };
  },
};
