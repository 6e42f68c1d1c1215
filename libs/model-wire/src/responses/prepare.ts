import { boundsOf, spacingOf, withFields } from '../bounds.js';
import type { Backend, Outbound } from '../format.js';
import type { Content, Item, Request } from './request.js';
import { toolsOf } from './tools.js';

const LOWEST_OUTPUT_LIMIT = 16;

function contentIn(item: Item): Content[] {
  const content = 'output' in item ? item.output : 'content' in item && item.content;
  return Array.isArray(content) ? content : [];
}

export function prepare(request: Request, { model, rules }: Backend): Outbound {
  const { max_output_tokens: asked, stream, temperature, top_p, prompt_cache_key, ...rest } = request;
  const thinks = rules.thinking !== 'none';
  // Reasoning that has only an id would be looked up among the account's stored responses.
  const input = rest.input.filter((item) => item.type !== 'reasoning' || item.encrypted_content);
  // The agent chose these for the model that it believes it has.
  const plain = !thinks && { reasoning: undefined, text: rest.text?.format ? { format: rest.text.format } : undefined };
  const json = JSON.stringify({ ...rest, ...plain, input, model });

  const images: string[] = [];
  const documents: string[] = [];
  for (const part of input.flatMap(contentIn)) {
    if (part.type === 'input_file') documents.push(part.file_data);
    // An image at its original size is not scaled down.
    else if (part.type === 'input_image') (part.detail === 'original' ? documents : images).push(part.image_url);
  }
  const contents = {
    json,
    images,
    documents,
    extra_tokens: spacingOf([toolsOf(request), request.text]),
    max_output_tokens: typeof asked === 'number' ? Math.max(asked, LOWEST_OUTPUT_LIMIT) : undefined,
  };
  const include = thinks ? ['reasoning.encrypted_content'] : undefined;
  const forReply = { store: false, service_tier: 'default', include, stream, temperature, top_p, prompt_cache_key };
  return {
    ...boundsOf({ ...contents, dearest_input: 'cache_write_tokens' }, rules),
    encode: (max_output_tokens) => ({ path: '/responses', body: withFields({ max_output_tokens, ...forReply }, json) }),
    encodeCount: () => ({ path: '/responses/input_tokens', body: Buffer.from(json) }),
  };
}
