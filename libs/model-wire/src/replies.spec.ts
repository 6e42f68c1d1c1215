import { admitted, bodyOf, eventsIn, MODELS, piped, URLS } from '../../../test/support/wire.js';
import { costOf, priceOf } from './index.js';

const data = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const user = { role: 'user', content: 'Go' };
const geminiUser = { role: 'user', parts: [{ text: 'Go' }] };
const codex = (fields = {}, model?, tools?) =>
  admitted(URLS.responses, { input: [user], stream: true, ...fields }, model, tools);
const gemini = (fields = {}, model?) => admitted(URLS.gemini, { contents: [geminiUser], ...fields }, model);
const claude = (model) => admitted(URLS.anthropic, { messages: [user], stream: true }, model);
const heard = (request, stream) => eventsIn(piped(request, stream).text);
const ofType = (events, type) => events.filter((event) => event.type === `response.${type}`);
const partsIn = (chunks) => chunks.flatMap(({ candidates }) => candidates[0].content.parts);

// A stream from Anthropic.
const usage = {
  input_tokens: 100,
  cache_creation_input_tokens: 2000,
  cache_read_input_tokens: 10_000,
  output_tokens: 1,
};
const start = { type: 'message_start', message: { usage } };
const block = (content_block, ...deltas) => [
  { type: 'content_block_start', content_block },
  ...deltas.map((delta) => ({ type: 'content_block_delta', delta })),
  { type: 'content_block_stop' },
];
const says = (...texts) => block({ type: 'text', text: '' }, ...texts.map((text) => ({ type: 'text_delta', text })));
const uses = (id, name, ...fragments) =>
  block(
    { type: 'tool_use', id, name, input: {} },
    ...fragments.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  );
const reply = (stop_reason, ...blocks) =>
  data(
    start,
    ...blocks.flat(),
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 500 } },
    { type: 'message_stop' },
  );

test("a call's deltas, done event and final item agree, and one with no fragments has {}", () => {
  const events = heard(codex(), reply('tool_use', uses('a', 'read', '', '{"n":', '7}'), uses('b', 'read')));
  const deltas = (index) =>
    ofType(events, 'function_call_arguments.delta')
      .filter(({ output_index }) => output_index === index)
      .map(({ delta }) => delta);
  const both = ['{"n":7}', '{}'];

  expect([deltas(0), deltas(1)]).toEqual([['{"n":', '7}'], ['{}']]);
  expect(ofType(events, 'function_call_arguments.done').map((event) => event.arguments)).toEqual(both);
  expect(ofType(events, 'output_item.done').map(({ item }) => item.arguments)).toEqual(both);
  expect(events.at(-1).response.output.map((item) => item.arguments)).toEqual(both);
});

test('a stream that is cut in two at any byte keeps its characters whole', () => {
  const bytes = Buffer.from(reply('tool_use', uses('a', 'write', '{"text":"é字🙂"}')));
  for (const request of [codex(), gemini(), claude(MODELS.anthropic)]) {
    const { text } = piped(request, bytes);
    expect(text).toContain('é字🙂');
    for (let at = 0; at < bytes.length; at++)
      expect(piped(request, bytes.subarray(0, at), bytes.subarray(at)).text).toBe(text);
  }
});

describe('thinking', () => {
  const stream = reply(
    'tool_use',
    block({ type: 'thinking' }, { type: 'signature_delta', signature: 'signed' }),
    block({ type: 'redacted_thinking', data: 'hidden' }),
    uses('a', 'read'),
  );
  const use = { type: 'tool_use', id: 'a', name: 'read', input: {} };
  const original = [
    { type: 'thinking', thinking: '', signature: 'signed' },
    { type: 'redacted_thinking', data: 'hidden' },
    use,
  ];
  const items = () => ofType(heard(codex(), stream), 'output_item.done').map(({ item }) => item);
  const parts = () => partsIn(heard(gemini(), stream));

  test('returns unchanged and in order, from nothing but what the agent kept', () => {
    expect(bodyOf(codex({ input: [user, ...items()] })).messages[1].content).toEqual(original);
    expect(bodyOf(gemini({ contents: [geminiUser, { role: 'model', parts: parts() }] })).messages[1].content).toEqual(
      original,
    );
  });

  test("is dropped when its signature is another provider's", () => {
    const foreign = { type: 'reasoning', summary: [{ type: 'summary_text', text: 'Hm' }], encrypted_content: 'gAAAA' };
    expect(bodyOf(codex({ input: [user, foreign, items().at(-1)] })).messages[1].content).toEqual([use]);
    for (const model of [MODELS.google, MODELS.compatible])
      expect(JSON.stringify(bodyOf(codex({ input: [user, ...items()] }, model)))).not.toMatch(
        /signed|hidden|aGFybmVzczE6/,
      );
  });
});

test("Codex's kinds of tool go out as functions, and their calls come back as they were declared", () => {
  const long = 'x'.repeat(140);
  const tools = [
    { type: 'function', name: long },
    { type: 'custom', name: 'apply_patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: patch' } },
    { type: 'namespace', name: 'mcp__docs', tools: [{ type: 'function', name: 'find' }] },
    { type: 'web_search' },
  ];
  const ask = (input) => codex({ tools, input }, undefined, [long, 'apply_patch', 'mcp__docs__find', 'web_search']);
  const request = ask([user]);
  const sent = bodyOf(request).tools;
  const names = sent.map(({ name }) => name);
  expect([names, request.dropped_tools]).toEqual([
    [expect.stringMatching(/^[\w-]{1,64}$/), 'apply_patch', 'mcp__docs__find'],
    ['web_search'],
  ]);
  expect(sent[1].input_schema.properties.input.description).toContain('start: patch');

  const patch = '*** Begin Patch\n"é"';
  const stream = reply(
    'tool_use',
    uses('a', names[0]),
    uses('b', names[1], JSON.stringify({ input: patch })),
    uses('c', names[2]),
  );
  const { output } = heard(request, stream).at(-1).response;
  expect(output).toMatchObject([
    { type: 'function_call', name: long },
    { type: 'custom_tool_call', name: 'apply_patch', input: patch },
    { type: 'function_call', namespace: 'mcp__docs', name: 'find' },
  ]);
  expect(bodyOf(ask([user, ...output])).messages[1].content.map(({ name, input }) => [name, input])).toEqual([
    [names[0], {}],
    [names[1], { input: patch }],
    [names[2], {}],
  ]);
});

test('usage costs the same streamed or not, and shows all input with its cached part', () => {
  const stream = reply('end_turn', says('Hi'));
  for (const request of [codex(), codex({ stream: false }), gemini()])
    expect(costOf(piped(request, stream).pipe.final(), priceOf(MODELS.anthropic, {}))).toBe(18_300_000);
  expect(heard(codex(), stream).at(-1).response.usage).toMatchObject({
    input_tokens: 12_100,
    input_tokens_details: { cached_tokens: 10_000 },
    output_tokens: 500,
  });
  expect(heard(gemini(), stream).at(-1).usageMetadata).toMatchObject({
    promptTokenCount: 12_100,
    cachedContentTokenCount: 10_000,
    totalTokenCount: 12_600,
  });
});

const completed = (figures) => ({ type: 'response.completed', response: { usage: figures } });
const chatEnd = (finish_reason) => ({ choices: [{ delta: {}, finish_reason }] });

test.each([
  [
    MODELS.openai,
    7,
    completed({
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 7 },
      output_tokens: 50,
      output_tokens_details: { reasoning_tokens: 30 },
    }),
  ],
  [
    MODELS.google,
    0,
    {
      candidates: [{ finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: 100,
        cachedContentTokenCount: 60,
        candidatesTokenCount: 20,
        thoughtsTokenCount: 30,
      },
    },
  ],
  [
    MODELS.compatible,
    0,
    {
      ...chatEnd('stop'),
      usage: {
        prompt_tokens: 100,
        prompt_tokens_details: { cached_tokens: 60 },
        completion_tokens: 20,
        total_tokens: 150,
      },
    },
  ],
])('each token that %s reports is counted once, cached and reasoning ones included', (model, written, event) => {
  expect(piped(claude(model), data(event)).pipe.final()).toEqual({
    input_tokens: 40 - written,
    cache_read_tokens: 60,
    cache_write_tokens: written,
    cache_write_1h_tokens: 0,
    output_tokens: 50,
  });
});

test.each([
  ['end_turn', 'completed', undefined, 'STOP'],
  ['stop_sequence', 'completed', undefined, 'STOP'],
  ['tool_use', 'completed', undefined, 'STOP'],
  ['max_tokens', 'incomplete', 'max_output_tokens', 'MAX_TOKENS'],
  ['model_context_window_exceeded', 'incomplete', 'max_output_tokens', 'MAX_TOKENS'],
  ['refusal', 'incomplete', 'content_filter', 'SAFETY'],
  ['pause_turn', 'incomplete', undefined, 'OTHER'],
  ['unheard_of', 'incomplete', undefined, 'OTHER'],
])(
  'a stop for %s is %s (%s) or %s, and leaves a runnable call only if the reply is whole',
  (stop, status, reason, finish) => {
    const stream = reply(stop, uses('a', 'write', '{"path":"a"}'));
    const [events, chunks] = [heard(codex(), stream), heard(gemini(), stream)];
    const { type, response } = events.at(-1);
    const runnable = status === 'completed' ? 1 : 0;

    expect([type, response.incomplete_details?.reason, chunks.at(-1).candidates[0].finishReason]).toEqual([
      `response.${status}`,
      reason,
      finish,
    ]);
    for (const calls of [
      ofType(events, 'output_item.done'),
      response.output,
      partsIn(chunks).filter((part) => part.functionCall),
    ])
      expect(calls).toHaveLength(runnable);
  },
);

test.each([
  ['an overload', [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }]],
  ['no message_stop', [{ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 2 } }]],
  ['an event that makes no sense', [{ type: 'content_block_delta' }]],
])('a stream with %s ends in one failure', (_name, ending) => {
  const stream = data(start, ...says('one', 'two').slice(0, -1), ...ending);
  const ends = heard(codex(), stream).filter(({ response }) => response && response.status !== 'in_progress');
  expect(ends).toMatchObject([{ type: 'response.failed', response: { error: { code: 'server_error' } } }]);
  expect(piped(codex({ stream: false }), stream).ending).toMatchObject({ failure: { code: 'provider_error' } });
});

test('an overflow that OpenAI reports in the stream costs nothing, and makes Claude compact', () => {
  const failed = {
    type: 'response.failed',
    response: { error: { message: 'Your input exceeds the context window.' } },
  };
  const { pipe, text } = piped(claude(MODELS.openai), data(failed));
  expect(eventsIn(text).at(-1).error.message).toMatch(/^prompt is too long/);
  expect(costOf(pipe.final(), priceOf(MODELS.openai, {}))).toBe(0);
});

describe('from a Chat Completions server', () => {
  const fragment = (index, json, id?) => ({
    choices: [{ delta: { tool_calls: [{ index, id, function: { name: id && 'read', arguments: json } }] } }],
  });
  const callsIn = (request, ...events) => heard(request, data(...events, chatEnd('tool_calls'))).at(-1).response.output;

  test('interleaved calls come out one after the other', () => {
    const output = callsIn(
      codex({}, MODELS.compatible),
      fragment(0, '{"n":', 'a'),
      fragment(1, '{"n":', 'b'),
      fragment(0, '1}'),
      fragment(1, '2}'),
    );
    expect(output).toMatchObject([
      { call_id: 'a', arguments: '{"n":1}' },
      { call_id: 'b', arguments: '{"n":2}' },
    ]);
  });

  test('calls that share an index stay apart, and one that reuses an id gets its own', () => {
    const input = [user, { type: 'function_call', call_id: 'a', name: 'read', arguments: '{}' }];
    const output = callsIn(codex({ input }, MODELS.compatible), fragment(0, '{}', 'a'), fragment(0, '{}', 'b'));
    expect(output.map(({ call_id }) => call_id)).toEqual([expect.stringMatching(/^call_/), 'b']);
  });

  test('reasoning goes back in the field that it came in', () => {
    const output = callsIn(
      codex({}, MODELS.compatible),
      { choices: [{ delta: { reasoning_content: 'Hm' } }] },
      fragment(0, '{}', 'a'),
    );
    expect(bodyOf(codex({ input: [user, ...output] }, MODELS.compatible)).messages[1]).toMatchObject({
      reasoning_content: 'Hm',
    });
  });
});
