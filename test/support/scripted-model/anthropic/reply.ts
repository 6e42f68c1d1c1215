import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Answer } from '../script.js';
import { errorBody, sendError } from './errors.js';
import type { MessagesBody } from './schema.js';
import { newCallId, signatureOf } from './signatures.js';

const OVERLOADED = { status: 529, message: 'Overloaded' };

/** A content block: whole, as it opens in a stream, and the deltas between the two. */
interface Part {
  whole: object;
  opening: object;
  deltas: object[];
}

type StreamEvent = { type: string } & Record<string, unknown>;

function partsOf({ thinking, text = [], calls = [] }: Answer): Part[] {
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
  for (const { name, input } of calls) {
    const call = { type: 'tool_use', id: newCallId(thinking !== undefined), name };
    const json = JSON.stringify(input);
    const middle = json.indexOf(':') + 1;
    const fragments = ['', json.slice(0, middle), json.slice(middle)];
    parts.push({
      whole: { ...call, input },
      opening: { ...call, input: {} },
      deltas: fragments.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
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
  const { input = 100, output = 20, cache_write = 0, cache_write_1h = 0, cache_read = 0 } = answer.usage ?? {};
  return {
    id: `msg_${randomUUID().replaceAll('-', '')}`,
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
      output_tokens: Math.min(output, max_tokens),
      service_tier: 'standard',
    },
  };
}

export async function sendWhole(response: ServerResponse, body: MessagesBody, answer: Answer): Promise<void> {
  await answer.pause;
  if (answer.cut === 'overloaded') return sendError(response, OVERLOADED);
  const json = JSON.stringify({ ...messageOf(body, answer), content: partsOf(answer).map(({ whole }) => whole) });
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(answer.cut ? json.slice(0, json.length / 2) : json);
}

export async function sendStream(response: ServerResponse, body: MessagesBody, answer: Answer): Promise<void> {
  const send = (event: StreamEvent): void =>
    void response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const { stop_reason, usage, ...message } = messageOf(body, answer);
  const soFar = { ...usage, output_tokens: Math.min(1, usage.output_tokens) };
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
  send({ type: 'message_start', message: { ...message, stop_reason: null, usage: soFar } });
  send({ type: 'ping' });
  await answer.pause;

  for (const [index, { opening, deltas }] of partsOf(answer).entries()) {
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
  response.end();
}
