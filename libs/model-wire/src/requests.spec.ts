import { admitted, bodyOf, MODELS, URLS } from '../../../test/support/wire.js';
import { admit, apiUrl, backendOf, inputTokensOf, priceOf, routeOf } from './index.js';

const user = (content) => ({ role: 'user', content });
const call = (call_id, name = 'read') => ({ type: 'function_call', call_id, name, arguments: '{}' });
const output = (call_id, text) => ({ type: 'function_call_output', call_id, output: text });
const text = (words) => ({ type: 'text', text: words });
const geminiSays = (...parts) => ({ contents: [{ role: 'user', parts }] });
const refusal = (words) => expect.objectContaining({ code: 'invalid_input', message: expect.stringContaining(words) });
const unmarked = (value) =>
  JSON.parse(JSON.stringify(value, (key, each) => (key === 'cache_control' ? undefined : each)));
const fromCodex = (body, model?, tools?) => bodyOf(admitted(URLS.responses, { input: 'Hi', ...body }, model, tools));

const plain = { anthropic: { messages: [user('Hi')] }, responses: { input: 'Hi' }, gemini: geminiSays({ text: 'Hi' }) };
const pairs = Object.keys(URLS).flatMap((agent) => Object.values(MODELS).map((model) => [agent, model]));
const ask = (agent, fields, model?) => admitted(URLS[agent], { ...plain[agent], ...fields }, model);

describe('a conversation', () => {
  test('has one result for each call, first and in order, and keeps a stray result as text', () => {
    const input = [user('Go'), call('A'), call('B'), user('Also'), output('B', 'b'), output('Z', 'z')];
    expect(unmarked(fromCodex({ input }).messages)).toEqual([
      user([text('Go')]),
      { role: 'assistant', content: ['A', 'B'].map((id) => ({ type: 'tool_use', id, name: 'read', input: {} })) },
      user([
        { type: 'tool_result', tool_use_id: 'A', is_error: true, content: [text('The call ended without a result.')] },
        { type: 'tool_result', tool_use_id: 'B', content: [text('b')] },
        text('Also'),
        text('Result of an earlier tool call (Z):'),
        text('z'),
      ]),
    ]);
  });

  test('gives each call a legal id of its own, the same each time', () => {
    const ids = ['a.1', 'a:1', undefined, undefined];
    const calls = ids.map((id, n) => ({ functionCall: { id, name: 'read', args: { n } } }));
    const results = [1, 0, 2, 3].map((n) => ({
      functionResponse: { id: ids[n], name: 'read', response: { output: `r${n}` } },
    }));
    const contents = [...plain.gemini.contents, { role: 'model', parts: calls }, { role: 'user', parts: results }];
    const translate = () => ask('gemini', { contents }).encode(100).body.toString();
    const [, { content: uses }, { content: answers }] = JSON.parse(translate()).messages;

    expect(new Set(uses.map(({ id }) => /^[\w-]+$/.exec(id)[0])).size).toBe(4);
    expect(answers.map(({ tool_use_id, content }) => [tool_use_id, content[0].text])).toEqual(
      uses.map(({ id, input }) => [id, `r${input.n}`]),
    );
    expect(translate()).toBe(translate());
  });

  test('has no blank text, and ends with the user', () => {
    const input = [user('Go'), { role: 'assistant', content: ' \n' }, user(''), { role: 'assistant', content: 'Half' }];
    expect(unmarked(fromCodex({ input }).messages)).toEqual([
      user([text('Go')]),
      { role: 'assistant', content: [text('Half')] },
      user([text('Continue.')]),
    ]);
  });

  test('has its opening instructions as the system prompt, and later ones where they were', () => {
    const developer = (content) => ({ role: 'developer', content });
    const body = unmarked(
      fromCodex({ instructions: 'One', input: [developer('Two'), user('Go'), developer('Three')] }),
    );
    expect([body.system, body.messages]).toEqual([
      [text('One'), text('Two')],
      [user([text('Go'), text('<system-reminder>\nThree\n</system-reminder>')])],
    ]);
  });
});

describe.each(pairs)('from %s to %s', (agent, model) => {
  const data = 'iVBORw0KGgo=';
  const url = `data:image/png;base64,${data}`;
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
  const inline = { inlineData: { mimeType: 'image/png', data } };
  const withImages = {
    anthropic: {
      messages: [
        user([image]),
        { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: {} }] },
        user([{ type: 'tool_result', tool_use_id: 'a', content: [image] }]),
      ],
    },
    responses: {
      input: [
        user([{ type: 'input_image', image_url: url }]),
        call('a'),
        output('a', [{ type: 'input_image', image_url: url }]),
      ],
    },
    gemini: {
      contents: [
        { parts: [inline] },
        { role: 'model', parts: [{ functionCall: { name: 'read' } }] },
        { parts: [{ functionResponse: { name: 'read', response: {}, parts: [inline] } }] },
      ],
    },
  };

  test('an image goes along from a message and from a result, and each is reserved for', () => {
    const request = ask(agent, withImages[agent], model);
    expect(JSON.stringify(bodyOf(request)).split(data)).toHaveLength(3);
    expect(inputTokensOf(request.worst)).toBeGreaterThan(2 * backendOf(model, {}).rules.image_tokens);
  });

  test("a request gets the session's model, and the output limit that was reserved though it named none", () => {
    const request = ask(agent, { model: 'dearer' }, model);
    const { path, body } = request.encode(777);
    expect(request.worst.output_tokens).toBe(model === MODELS.compatible ? 16_384 : 32_000);
    expect(body.toString().match(/"max\w*tokens":\d+/gi)).toEqual([expect.stringMatching(/:777$/)]);
    expect(path + body.toString()).toContain(model.split('/')[1]);
    expect(path + body.toString()).not.toMatch(/dearer|alias/);
  });

  test('the bound on input is above the bytes that are sent', () => {
    const long = '字'.repeat(50_000);
    const request = admitted(URLS[agent], JSON.stringify(plain[agent]).replace('Hi', long), model);
    expect(inputTokensOf(request.worst)).toBeGreaterThan(request.encode(1).body.length);
  });
});

describe('tools', () => {
  test("have one schema, in either of Gemini's spellings or with none", () => {
    const schema = (object, string) => ({ type: object, properties: { type: { type: string } }, required: ['type'] });
    const functionDeclarations = [
      { name: 'a', parameters: schema('OBJECT', 'STRING') },
      { name: 'b', parametersJsonSchema: schema('object', 'string') },
      { name: 'c' },
    ];
    const request = admitted(URLS.gemini, { ...plain.gemini, tools: [{ functionDeclarations }] }, undefined, [
      'a',
      'b',
      'c',
    ]);
    expect(bodyOf(request).tools.map(({ input_schema }) => input_schema)).toEqual([
      schema('object', 'string'),
      schema('object', 'string'),
      { type: 'object', properties: {} },
    ]);
  });

  test('have no alternatives at the root, and the loss is named', () => {
    const parameters = { anyOf: [{ properties: { a: {} } }, { properties: { b: {} } }] };
    const request = ask('responses', { tools: [{ type: 'function', name: 'read', parameters }] });
    expect(bodyOf(request).tools[0].input_schema).toEqual({ type: 'object', properties: { a: {}, b: {} } });
    expect(request.left_out).toEqual(['the alternatives at the root of read']);
  });

  test.each(Object.values(MODELS))(
    'that the provider would run, or the profile lacks, are removed and named for %s',
    (model) => {
      const own = (name) => ({ type: 'function', name });
      const codex = ask(
        'responses',
        {
          tools: [
            own('read'),
            own('shell'),
            { type: 'web_search', name: 'read' },
            { type: 'mcp', server_url: 'https://example.test' },
          ],
          input: [
            {
              type: 'additional_tools',
              role: 'developer',
              tools: [{ type: 'namespace', name: 'box', tools: [own('read')] }, { type: 'code_interpreter' }],
            },
            user('Hi'),
          ],
          tool_choice: { type: 'function', name: 'shell' },
        },
        model,
      );
      const gemini = ask(
        'gemini',
        {
          tools: [
            { functionDeclarations: [{ name: 'read' }, { name: 'shell' }], googleSearch: {} },
            { url_context: {} },
          ],
        },
        model,
      );

      expect([codex.dropped_tools, gemini.dropped_tools]).toEqual([
        ['shell', 'web_search', 'mcp', 'box__read', 'code_interpreter'],
        ['shell', 'googleSearch', 'url_context'],
      ]);
      for (const request of [codex, gemini]) {
        expect(JSON.stringify(bodyOf(request))).toContain('"read"');
        expect(JSON.stringify(bodyOf(request))).not.toMatch(/shell|search|mcp|box|interpreter|url_context/i);
      }
    },
  );
});

describe('cache breakpoints', () => {
  const markers = (body) => JSON.stringify(body).match(/"cache_control":\{[^}]*\}/g) ?? [];

  test.each([0, 3, 4])("of an agent that sets %d are the provider's too", (count) => {
    const mark = (n) => (n < count ? { cache_control: { type: 'ephemeral', ttl: n < 2 ? '1h' : '5m' } } : {});
    const fields = {
      tools: [{ name: 'read', input_schema: { type: 'object' }, ...mark(0) }],
      system: [{ ...text('Rules'), ...mark(1) }],
      messages: [
        user([
          { ...text('One'), ...mark(2) },
          { ...text('Two'), ...mark(3) },
        ]),
      ],
    };
    const body = bodyOf(ask('anthropic', fields));
    expect(body).toMatchObject(fields);
    expect(markers(body)).toHaveLength(count);
  });

  test('are added for other agents, so that each request of a turn reads what the last one wrote', () => {
    const input = [user('Go')];
    const step = () => fromCodex({ instructions: 'Rules', tools: [{ type: 'function', name: 'read' }], input });
    for (let n = 0; n < 5; n++) {
      const before = step();
      input.push(call('same.id'), output('same.id', `r${n}`));
      const after = step();
      expect(unmarked(after.messages.slice(0, -2))).toEqual(unmarked(before.messages));
      for (const marked of [after.system, after.messages.at(-3), after.messages.at(-1)])
        expect(markers(marked)).toHaveLength(1);
      expect(markers(after)).toHaveLength(3);
    }
    expect(markers(fromCodex({ instructions: 'A lone question' }))).toEqual([]);
  });
});

test.each([
  ['responses', 'only inline', { input: [user([{ type: 'input_image', image_url: 'https://example.test/a' }])] }],
  ['responses', 'only inline', { input: [output('a', [{ type: 'input_file', file_url: 'https://example.test/a' }])] }],
  ['responses', 'item_reference', { input: [{ type: 'item_reference', id: 'a' }] }],
  ['responses', 'previous_response_id', { previous_response_id: 'a' }],
  ['responses', 'background', { background: true }],
  ['responses', 'does not allow prompt', { prompt: { id: 'a' } }],
  ['responses', 'tool_choice', { tool_choice: { type: 'web_search_preview' } }],
  ['gemini', 'only inline', geminiSays({ fileData: { fileUri: 'https://example.test/a' } })],
  ['gemini', 'file_data', geminiSays({ file_data: { file_uri: 'https://example.test/a' } })],
  ['gemini', 'only inline', geminiSays({ functionResponse: { name: 'a', parts: [{ fileData: {} }] } })],
  ['gemini', 'audio/wav', geminiSays({ inlineData: { mimeType: 'audio/wav', data: '' } })],
  ['gemini', 'cachedContent', { cachedContent: 'a' }],
  ['gemini', 'candidateCount', { generationConfig: { candidateCount: 8 } }],
  ['gemini', 'max_output_tokens', { generationConfig: { max_output_tokens: 65_000 } }],
  ['anthropic', 'only inline', { messages: [user([{ type: 'image', source: { type: 'url' } }])] }],
])('a request in %s is refused with "%s", whatever the provider', (agent, words, fields) => {
  for (const model of Object.values(MODELS)) expect(() => ask(agent, fields, model)).toThrow(refusal(words));
});

test.each([
  ['anthropic', MODELS.openai, 'stop sequences', { stop_sequences: ['END'] }],
  ['anthropic', MODELS.google, 'search_result', { messages: [user([{ type: 'search_result', content: [] }])] }],
  ['gemini', MODELS.anthropic, 'text/x.enum', { generationConfig: { responseMimeType: 'text/x.enum' } }],
  [
    'responses',
    'anthropic/claude-sonnet-5-5',
    'forces a call',
    { tools: [{ type: 'function', name: 'read' }], tool_choice: 'required' },
  ],
])('what %s has and %s has not is refused as "%s"', (agent, model, words, fields) => {
  expect(() => ask(agent, fields, model)).toThrow(refusal(words));
});

test('OpenAI keeps nothing, recalls nothing and bills at the listed price', () => {
  const input = [{ type: 'reasoning', id: 'rs_stored' }, user('Hi')];
  expect(
    fromCodex({ input, store: true, service_tier: 'priority', reasoning: { mode: 'pro' } }, MODELS.openai),
  ).toEqual({
    model: 'gpt-5.5',
    input: [user('Hi')],
    reasoning: {},
    store: false,
    service_tier: 'default',
    max_output_tokens: 32_000,
    include: ['reasoning.encrypted_content'],
  });
});

describe("a model's rules", () => {
  test.each([
    [
      'anthropic/claude-sonnet-4-6',
      { thinking: { type: 'adaptive' }, output_config: { effort: 'high' } },
      ['temperature', 'top_k'],
    ],
    ['anthropic/claude-haiku-4-5', { thinking: { type: 'enabled', budget_tokens: 16_000 } }, ['temperature', 'top_k']],
    ['openai/gpt-5.5', { reasoning: { effort: 'high' } }, ['temperature', 'top_k']],
    ['openai/gpt-4.1', { temperature: 0.5 }, ['thinking', 'top_k']],
    ['google/gemini-2.5-pro', { generationConfig: { topK: 9, thinkingConfig: { thinkingBudget: 24_576 } } }, []],
  ])('say how %s thinks and samples, and what it does not get is named', (model, sent, left_out) => {
    const request = ask(
      'gemini',
      { generationConfig: { temperature: 0.5, topK: 9, thinkingConfig: { thinkingLevel: 'HIGH' } } },
      model,
    );
    expect([bodyOf(request), request.left_out]).toMatchObject([sent, left_out]);
  });

  test("are the user's where they give any, and the most exact row wins", () => {
    const own = {
      'compatible/qwen3': { max_output_tokens: 500 },
      'compatible/*': { max_output_tokens: 9000, thinking: 'effort', limit_field: 'max_completion_tokens' },
    };
    const body = Buffer.from(JSON.stringify({ input: 'Hi', reasoning: { effort: 'low' }, max_output_tokens: 4000 }));
    const request = admit(routeOf('POST', URLS.responses), body, backendOf('compatible/qwen3', own), []);
    expect(bodyOf(request)).toMatchObject({ max_completion_tokens: 500, reasoning_effort: 'low' });
  });
});

test('a model is priced under an alias or a date, but not if it answers in images', () => {
  for (const name of ['openai/gpt-5-codex', 'openai/gpt-5-2025-08-07'])
    expect(priceOf(name, {})).toEqual(priceOf('openai/gpt-5', {}));
  for (const name of ['google/gemini-2.5-flash-image', 'compatible/gpt-5'])
    expect(() => priceOf(name, {})).toThrow('has no known price');
});

test.each([
  ['anthropic', 'https://a.test/v1/', 'https://a.test/v1'],
  ['openai', 'https://a.test', 'https://a.test/v1'],
  ['google', 'https://a.test/gateway', 'https://a.test/gateway/v1beta'],
  ['compatible', 'http://a.test:11434', 'http://a.test:11434/v1'],
  ['compatible', 'https://a.test/api/v4/', 'https://a.test/api/v4'],
])('%s at %s is called under %s', (provider, base, url) => {
  expect(apiUrl(provider, base)).toBe(url);
});
