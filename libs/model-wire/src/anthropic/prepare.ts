import { boundsOf, markupOf, spacingOf, withFields, type Contents } from '../bounds.js';
import type { Backend, Outbound } from '../format.js';
import { blockListsOf, toolNamedBy } from './blocks.js';
import type { Request } from './request.js';

function contentsOf(request: Request, json: string): Contents {
  const images: string[] = [];
  const documents: string[] = [];
  let extra_tokens = spacingOf([request.tools, request.output_config]);
  let toolTokens: Map<string, number> | undefined;
  for (const block of blockListsOf(request).flat()) {
    if (block.type === 'image') images.push(block.source.data);
    else if (block.type === 'tool_use') extra_tokens += markupOf(block.input);
    // The signature holds the full thinking, encrypted, and the model reads that in place of the text.
    else if (block.type === 'thinking') extra_tokens -= Math.min(block.thinking.length, block.signature.length);
    else if (block.type === 'document' && block.source.type === 'base64') documents.push(block.source.data);
    // Citations add markup to each sentence.
    else if (block.type === 'document' && block.citations?.enabled) documents.push('');

    const name = toolNamedBy(block);
    if (name === undefined) continue;
    toolTokens ??= new Map(
      request.tools?.map((tool) => [tool.name, Buffer.byteLength(JSON.stringify(tool)) + spacingOf(tool)]),
    );
    extra_tokens += toolTokens.get(name) ?? 0;
  }

  // Quotes inside a string are escaped, so the text of a message cannot look like either of these.
  const written = json.includes('"ttl":"1h"') ? 'cache_write_1h_tokens' : 'cache_write_tokens';
  return {
    json,
    images,
    documents,
    extra_tokens,
    dearest_input: json.includes('"cache_control":{') ? written : 'input_tokens',
    max_output_tokens: request.max_tokens,
    thinking_tokens: request.thinking?.budget_tokens,
  };
}

export function prepare(request: Request, { model, rules }: Backend): Outbound {
  // Clearing old blocks only shortens the input. Any other edit, such as compaction, is a billed model call of its own.
  const context = request.context_management;
  if (context) context.edits = context.edits.filter(({ type }) => type.startsWith('clear_'));

  const { max_tokens: _asked, stream, stop_sequences, temperature, top_k, top_p, metadata, ...input } = request;
  const json = JSON.stringify({ ...input, model });
  const forReply = { service_tier: 'standard_only', stream, stop_sequences, temperature, top_k, top_p, metadata };
  return {
    ...boundsOf(contentsOf(request, json), rules),
    encode: (max_tokens) => ({ path: '/messages', body: withFields({ max_tokens, ...forReply }, json) }),
    encodeCount: () => ({ path: '/messages/count_tokens', body: Buffer.from(json) }),
  };
}
