import { HarnessError, messageOf, oneLine, visible } from '@harness/contracts';
import type { AdmittedRequest } from '../format.js';
import { blockListsOf, toolNamedBy } from './blocks.js';
import { parseRequest, type Request } from './request.js';
import { worstInput } from './worst-input.js';

export const MAX_REQUEST_BYTES = 32_000_000;
/** Room for an answer or a tool call of ordinary length. */
const USEFUL_OUTPUT_TOKENS = 4096;

/** Takes out the tools that are not allowed, and every mention for which the provider would then refuse the request. */
function dropTools(request: Request, allowed: string[]): string[] {
  const dropped = (request.tools ?? []).map(({ name }) => name).filter((name) => !allowed.includes(name));
  if (dropped.length === 0) return dropped;

  request.tools = request.tools?.filter(({ name }) => allowed.includes(name));
  const chosen = request.tool_choice?.name;
  if (request.tools?.length === 0 || (chosen && !allowed.includes(chosen))) request.tool_choice = undefined;
  for (const blocks of blockListsOf(request))
    for (const [at, block] of blocks.entries()) {
      const name = toolNamedBy(block);
      if (name && !allowed.includes(name)) blocks[at] = { type: 'text', text: `The tool ${name} is not available.` };
    }
  return dropped;
}

function admitRequest(request: Request, model: string, allowed: string[]): AdmittedRequest {
  const dropped_tools = dropTools(request, allowed);
  // Clearing old blocks only shortens the input. Any other edit, such as compaction, is a billed model call of its own.
  const context = request.context_management;
  if (context) context.edits = context.edits.filter(({ type }) => type.startsWith('clear_'));

  const { max_tokens, stream, stop_sequences, temperature, top_k, top_p, metadata, ...input } = request;
  const json = JSON.stringify({ ...input, model });
  const countBody = Buffer.from(json);
  // The input is serialised once. The few fields that only a reply needs are put in front of it.
  const encode = (limit = max_tokens): Buffer => {
    if (limit === undefined) return countBody;
    const sampling = { stream, stop_sequences, temperature, top_k, top_p, metadata };
    const head = JSON.stringify({ max_tokens: limit, service_tier: 'standard_only', ...sampling });
    return Buffer.concat([Buffer.from(`${head.slice(0, -1)},`), countBody.subarray(1)]);
  };
  return {
    streamed: stream ?? false,
    dropped_tools,
    worst: { ...worstInput(request, model, json, countBody.length), output_tokens: max_tokens ?? 0 },
    min_output_tokens: Math.min(max_tokens ?? 0, (request.thinking?.budget_tokens ?? 0) + USEFUL_OUTPUT_TOKENS),
    encode,
    encodeCount: () => countBody,
  };
}

export function admit(body: Buffer, { model, tools }: { model: string; tools: string[] }): AdmittedRequest {
  if (body.length > MAX_REQUEST_BYTES)
    throw new HarnessError('too_large', 'The model request is over 32 MB. Send fewer or smaller files.');
  try {
    return admitRequest(parseRequest(body), model, tools);
  } catch (error) {
    // Besides a fault of shape, this catches JSON that does not parse or is nested too deeply to write out.
    const reason = oneLine(visible(messageOf(error)), 400);
    throw new HarnessError('invalid_input', `The model request was refused: ${reason}. Correct it and send it again.`);
  }
}
