import type { ServerResponse } from 'node:http';
import { asFunctionCall, fragmentsOf, tokensOf } from '../answer.js';
import { openai } from '../openai.js';
import { openStream } from '../provider.js';
import type { Answer, Call } from '../script.js';
import { newId, seal } from '../signatures.js';
import { toolsOf, type ResponsesBody } from './schema.js';

const INCOMPLETE: Record<string, string> = { max_tokens: 'max_output_tokens', refusal: 'content_filter' };

type StreamEvent = [type: string, fields: object];

/** An output item: whole, the fields that differ as it opens in a stream, and the events between the two. */
interface Output {
  whole: { id: string } & Record<string, unknown>;
  opening: object;
  events: StreamEvent[];
}

function reasoningOutput({ reasoning, include }: ResponsesBody, text: string): Output {
  const part = { type: 'summary_text', text };
  const at = { summary_index: 0 };
  const events: StreamEvent[] = [
    ['reasoning_summary_part.added', { ...at, part: { ...part, text: '' } }],
    ['reasoning_summary_text.delta', { ...at, delta: text }],
    ['reasoning_summary_text.done', { ...at, text }],
    ['reasoning_summary_part.done', { ...at, part }],
  ];
  const sealed = include?.includes('reasoning.encrypted_content') && { encrypted_content: seal('responses') };
  return {
    whole: { id: newId('rs_'), type: 'reasoning', summary: reasoning?.summary ? [part] : [], ...sealed },
    opening: { summary: [], encrypted_content: undefined },
    events: reasoning?.summary ? events : [],
  };
}

function messageOutput(pieces: string[]): Output {
  const part = { type: 'output_text', text: pieces.join(''), annotations: [] };
  const at = { content_index: 0 };
  return {
    whole: { id: newId('msg_'), type: 'message', role: 'assistant', status: 'completed', content: [part] },
    opening: { status: 'in_progress', content: [] },
    events: [
      ['content_part.added', { ...at, part: { ...part, text: '' } }],
      ...pieces.map((delta): StreamEvent => ['output_text.delta', { ...at, delta, logprobs: [] }]),
      ['output_text.done', { ...at, text: part.text, logprobs: [] }],
      ['content_part.done', { ...at, part }],
    ],
  };
}

function callOutput(body: ResponsesBody, call: Call): Output {
  const tools = toolsOf(body);
  const declared = tools.find(({ name, namespace }) => name === call.name && namespace === call.namespace);
  const { input, ...named } = declared?.freeform
    ? call
    : {
        ...asFunctionCall(declared ? { name: call.name, input: call.input } : call, tools),
        namespace: declared?.namespace,
      };
  const [type, prefix, field, text] =
    typeof input === 'string'
      ? ['custom_tool_call', 'ctc_', 'input', input]
      : ['function_call', 'fc_', 'arguments', JSON.stringify(input)];
  return {
    whole: { id: newId(prefix), type, status: 'completed', call_id: newId('call_'), ...named, [field]: text },
    opening: { status: 'in_progress', [field]: '' },
    events: [
      ...fragmentsOf(text).map((delta): StreamEvent => [`${type}_${field}.delta`, { delta }]),
      [`${type}_${field}.done`, { [field]: text }],
    ],
  };
}

function outputsOf(body: ResponsesBody, { thinking, text = [], calls = [] }: Answer): Output[] {
  const pieces = [text].flat();
  return [
    ...(thinking === undefined ? [] : [reasoningOutput(body, thinking)]),
    ...(pieces.length > 0 ? [messageOutput(pieces)] : []),
    ...calls.map((call) => callOutput(body, call)),
  ];
}

export function wholeResponse(
  body: ResponsesBody,
  answer: Answer,
  outputs = outputsOf(body, answer),
): { status: string } & Record<string, unknown> {
  const tokens = tokensOf(answer, body.max_output_tokens);
  const reason = INCOMPLETE[answer.stop_reason ?? ''];
  return {
    id: newId('resp_'),
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model: body.model,
    status: reason ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: reason ? { reason } : null,
    output: outputs.map(({ whole }) => whole),
    service_tier: 'default',
    usage: {
      input_tokens: tokens.prompt,
      input_tokens_details: {
        cached_tokens: tokens.cache_read,
        cache_write_tokens: tokens.cache_write + tokens.cache_write_1h,
      },
      output_tokens: tokens.output,
      output_tokens_details: { reasoning_tokens: tokens.reasoning },
      total_tokens: tokens.prompt + tokens.output,
    },
  };
}

export async function sendStream(response: ServerResponse, body: ResponsesBody, answer: Answer): Promise<void> {
  const write = openStream(response);
  let sequence_number = 0;
  const send = (name: string, fields: object): void =>
    write({ type: `response.${name}`, sequence_number: sequence_number++, ...fields }, `response.${name}`);
  const outputs = outputsOf(body, answer);
  const whole = wholeResponse(body, answer, outputs);
  const begun = { ...whole, status: 'in_progress', incomplete_details: null, output: [], usage: null };
  send('created', { response: begun });
  send('in_progress', { response: begun });
  await answer.pause;

  for (const [output_index, { whole: item, opening, events }] of outputs.entries()) {
    send('output_item.added', { output_index, item: { ...item, ...opening } });
    const sent = answer.cut ? events.filter(([name]) => !name.endsWith('.done')).slice(0, 3) : events;
    for (const [name, fields] of sent) send(name, { output_index, item_id: item.id, ...fields });
    if (answer.cut) break;
    send('output_item.done', { output_index, item });
  }
  const error = { code: 'server_error', message: openai.overloaded.message };
  if (answer.cut === 'overloaded') send('failed', { response: { ...begun, status: 'failed', error } });
  if (!answer.cut) send(whole.status, { response: whole });
}
