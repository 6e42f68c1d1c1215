import type { ServerResponse } from 'node:http';
import { asFunctionCall, fragmentsOf, tokensOf } from '../answer.js';
import { openai } from '../openai.js';
import { openStream } from '../provider.js';
import type { Answer } from '../script.js';
import { newId } from '../signatures.js';
import type { ChatBody } from './schema.js';

const FINISH_REASONS: Record<string, string> = { max_tokens: 'length', refusal: 'content_filter' };

interface ToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

function callsOf(body: ChatBody, { calls = [] }: Answer): ToolCall[] {
  const tools = body.tools?.map(({ function: { name, parameters } }) => ({ name, schema: parameters })) ?? [];
  return calls
    .map((call) => asFunctionCall(call, tools))
    .map(({ name, input }) => ({
      id: newId('call_'),
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
}

function finishReasonOf({ stop_reason = '', calls }: Answer): string {
  return FINISH_REASONS[stop_reason] ?? (calls?.length ? 'tool_calls' : 'stop');
}

function usageOf(body: ChatBody, answer: Answer): object {
  const tokens = tokensOf(answer, body.max_completion_tokens ?? body.max_tokens);
  return {
    prompt_tokens: tokens.prompt,
    completion_tokens: tokens.output,
    total_tokens: tokens.prompt + tokens.output,
    prompt_tokens_details: {
      cached_tokens: tokens.cache_read,
      cache_write_tokens: tokens.cache_write + tokens.cache_write_1h,
    },
    completion_tokens_details: { reasoning_tokens: tokens.reasoning },
  };
}

function envelopeOf({ model }: ChatBody, object: string): object {
  return { id: newId('chatcmpl-'), object, created: Math.floor(Date.now() / 1000), model };
}

/** Thinking goes in `reasoning_content`, as vLLM and DeepSeek send it. */
export function wholeCompletion(body: ChatBody, answer: Answer): object {
  const calls = callsOf(body, answer);
  const message = {
    role: 'assistant',
    content: [answer.text ?? []].flat().join('') || null,
    reasoning_content: answer.thinking,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const choices = [{ index: 0, message, finish_reason: finishReasonOf(answer) }];
  return { ...envelopeOf(body, 'chat.completion'), choices, usage: usageOf(body, answer) };
}

export async function sendStream(response: ServerResponse, body: ChatBody, answer: Answer): Promise<void> {
  const write = openStream(response);
  const envelope = envelopeOf(body, 'chat.completion.chunk');
  const send = (delta: object, finish_reason: string | null = null): void =>
    write({ ...envelope, choices: [{ index: 0, delta, finish_reason }] });
  send({ role: 'assistant', content: '' });
  await answer.pause;

  const deltas = [
    ...[answer.thinking ?? []].flat().map((reasoning_content) => ({ reasoning_content })),
    ...[answer.text ?? []].flat().map((content) => ({ content })),
    ...callsOf(body, answer).flatMap(({ function: { name, arguments: json }, ...call }, index) =>
      fragmentsOf(json).map((piece, nth) => ({
        tool_calls: [
          nth === 0
            ? { index, ...call, function: { name, arguments: piece } }
            : { index, function: { arguments: piece } },
        ],
      })),
    ),
  ];
  for (const delta of answer.cut ? deltas.slice(0, 2) : deltas) send(delta);
  if (answer.cut === 'overloaded') write(openai.errorBody(openai.overloaded));
  if (answer.cut) return;
  send({}, finishReasonOf(answer));
  if (body.stream_options?.include_usage) write({ ...envelope, choices: [], usage: usageOf(body, answer) });
  write('[DONE]');
}
