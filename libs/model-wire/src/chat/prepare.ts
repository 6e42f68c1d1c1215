import { boundsOf, markupOf, spacingOf, withFields } from '../bounds.js';
import type { Backend, Outbound } from '../format.js';
import { inputOf } from '../pivot/conversation.js';
import type { Request } from './write-request.js';

export function prepare({ max_tokens, ...request }: Request, { model, rules }: Backend): Outbound {
  const json = JSON.stringify({ ...request, model });
  const images: string[] = [];
  const documents: string[] = [];
  let extra_tokens = spacingOf([request.tools, request.response_format]);
  for (const message of request.messages) {
    for (const call of (message.role === 'assistant' && message.tool_calls) || [])
      if (call.type === 'function') extra_tokens += markupOf(inputOf(call.function.arguments));
    for (const part of Array.isArray(message.content) ? message.content : []) {
      if (part.type === 'image_url') images.push(part.image_url.url);
      else if (part.type === 'file') documents.push(part.file.file_data ?? '');
    }
  }
  // Some servers read a limit of 0 as none.
  const max_output_tokens = max_tokens === 0 ? 1 : max_tokens;
  return {
    ...boundsOf(
      { json, images, documents, extra_tokens, dearest_input: 'cache_write_tokens', max_output_tokens },
      rules,
    ),
    encode: (limit) => ({ path: '/chat/completions', body: withFields({ [rules.limit_field]: limit }, json) }),
  };
}
