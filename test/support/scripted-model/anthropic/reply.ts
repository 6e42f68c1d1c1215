import type { ServerResponse } from 'node:http';
import { asFunctionCall, fragmentsOf, tokensOf } from '../answer.js';
import { openStream } from '../provider.js';
import type { Answer } from '../script.js';
import { newCallId, newId, signatureOf } from '../signatures.js';
import { errorBody, OVERLOADED } from './errors.js';
import type { MessagesBody } from './schema.js';

/** A content block: whole, as it opens in a stream, and the deltas between the two. */
interface Part {
  whole: object;
  opening: object;
  deltas: object[];
}

type StreamEvent = { type: string } & Record<string, unknown>;

function partsOf(body: MessagesBody, { thinking, text = [], calls = [] }: Answer): Part[] {
  const parts: Part[] = [];
  if (thinking !== undefined) {
    const signature = signatureOf(thinking);
    parts.push({
      whole: { type: 'thinking', thinking, signature },
      opening: { type: 'thinking', thinking: '', signature: '' },
      deltas: [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature },
      ],
    });
  }
  const pieces = [text].flat();
  if (pieces.length > 0)
    parts.push({
      whole: { type: 'text', text: pieces.join('') },
      opening: { type: 'text', text: '' },
      deltas: pieces.map((piece) => ({ type: 'text_delta', text: piece })),
    });
  const tools = body.tools.map(({ name, input_schema }) => ({ name, schema: input_schema }));
  for (const { name, input } of calls.map((call) => asFunctionCall(call, tools))) {
    const call = { type: 'tool_use', id: newCallId(thinking !== undefined), name };
    parts.push({
      whole: { ...call, input },
      opening: { ...call, input: {} },
      deltas: fragmentsOf(JSON.stringify(input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    });
  }
  return parts;
}

interface MessageReply {
  stop_reason: string;
  usage: { output_tokens: number } & Record<string, unknown>;
  [field: string]: unknown;
}

function messageOf({ model, max_tokens }: MessagesBody, answer: Answer): MessageReply {
  const { input, output, cache_write, cache_write_1h, cache_read } = tokensOf(answer, max_tokens);
  return {
    id: newId('msg_'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: answer.stop_reason ?? (answer.calls?.length ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    usage: {
      input_tokens: input,
      cache_creation_input_tokens: cache_write + cache_write_1h,
      cache_read_input_tokens: cache_read,
      cache_creation: { ephemeral_5m_input_tokens: cache_write, ephemeral_1h_input_tokens: cache_write_1h },
      output_tokens: output,
      service_tier: 'standard',
    },
  };
}

export function wholeMessage(body: MessagesBody, answer: Answer): object {
  return { ...messageOf(body, answer), content: partsOf(body, answer).map(({ whole }) => whole) };
}

export async function sendStream(response: ServerResponse, body: MessagesBody, answer: Answer): Promise<void> {
  const write = openStream(response);
  const send = (event: StreamEvent): void => write(event, event.type);
  const { stop_reason, usage, ...message } = messageOf(body, answer);
  const soFar = { ...usage, output_tokens: Math.min(1, usage.output_tokens) };
  send({ type: 'message_start', message: { ...message, stop_reason: null, usage: soFar } });
  send({ type: 'ping' });
  await answer.pause;

  for (const [index, { opening, deltas }] of partsOf(body, answer).entries()) {
    send({ type: 'content_block_start', index, content_block: opening });
    for (const delta of answer.cut ? deltas.slice(0, 2) : deltas) send({ type: 'content_block_delta', index, delta });
    if (answer.cut) break;
    send({ type: 'content_block_stop', index });
  }
  if (answer.cut === 'overloaded') send(errorBody(OVERLOADED));
  if (!answer.cut) {
    const { cache_creation: _split, service_tier: _tier, ...totals } = usage;
    send({ type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: totals });
    send({ type: 'message_stop' });
  }
}
