import { conversationOf, textsIn, type Entry } from '../conversation.js';
import { refuseIf, roughTokens, validate, type Provider } from '../provider.js';
import { errorBody, OVERLOADED, sendStream, wholeReply } from './reply.js';
import { checkRequest } from './rules.js';
import { countBody, generateBody, toolsOf, type Content } from './schema.js';

const ROUTE = /^\/v1beta\/models\/([^/:]+):(generateContent|streamGenerateContent(?=\?alt=sse)|countTokens)(\?|$)/;

/** By convention a function's response has `output` or `error`. Any other object is the output as a whole. */
function resultOf(response: Record<string, unknown>): Entry {
  const value = response.error ?? response.output ?? response;
  return { result: [typeof value === 'string' ? value : JSON.stringify(value)], is_error: 'error' in response };
}

function entriesOf({ role, parts }: Content): Entry[] {
  if (role === 'model') return ['model'];
  const results = parts.flatMap(({ functionResponse }) =>
    functionResponse ? [resultOf(functionResponse.response)] : [],
  );
  return [...results, { typed: textsIn(parts) }];
}

export const gemini: Provider = {
  format: 'gemini',
  route: ROUTE,
  overloaded: OVERLOADED,
  errorBody,
  authenticate(headers, key) {
    refuseIf(headers['x-goog-api-key'] !== key, 'API key not valid. Please pass a valid API key.');
  },
  read(json, url) {
    const [, model = '', method] = ROUTE.exec(url) ?? [];
    if (method === 'countTokens') return { counted: { totalTokens: roughTokens(validate(countBody, json)) } };
    const body = validate(generateBody, json);
    checkRequest(body, model);
    return {
      conversation: conversationOf(body.contents.flatMap(entriesOf), toolsOf(body)),
      streamed: method === 'streamGenerateContent',
      whole: (answer) => wholeReply(body, model, answer),
      stream: (response, answer) => sendStream(response, body, model, answer),
    };
  },
};
